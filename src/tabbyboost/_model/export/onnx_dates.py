"""The features of dates, in ONNX's operators. They follow cpp/derived/operations.cpp."""

import numpy as np

from tabbyboost import _core
from tabbyboost._core import Operation, ZoneKind
from tabbyboost._errors import CatBoostError
from tabbyboost._model.export.onnx_graph import DOUBLE, INT64, Graph

_DAY = 86400
_DAYS_IN_400_YEARS = 146097  # After which the calendar repeats.


class Date:
    """A column of nanoseconds, as doubles."""

    def __init__(self, graph: Graph, nanoseconds: str, feature: _core.Feature) -> None:
        zone = feature.reading.zone
        if zone.kind == ZoneKind.OWN_OFFSETS:
            raise CatBoostError(
                f"ONNX export cannot hold the calendar parts of column {feature.name!r}, whose "
                "dates each have their own offset. Convert it to one time zone, and fit again"
            )
        self._graph, self.has_zone = graph, zone.kind == ZoneKind.RULES
        self.seconds = graph("Div", nanoseconds, np.float64(1e9))
        self._zero_or_nan = graph("Mul", nanoseconds, np.float64(0))
        # A double of nanoseconds may lie just below the whole second that it stands for.
        whole = graph("Floor", graph("Add", self.seconds, np.float64(2e-7)))
        self.offset: str | np.float64 = np.float64((*zone.offsets, 0)[0])
        if zone.changes:
            is_past = graph("GreaterOrEqual", whole, np.array(zone.changes, np.float64))
            steps = np.diff(zone.offsets).astype(np.float64)[:, None]
            self.offset = graph(
                "Add", graph("MatMul", graph("Cast", is_past, to=DOUBLE), steps), self.offset
            )
        local = graph("Add", whole, self.offset)
        self._local = graph(
            "Cast", graph("Where", graph("IsNaN", local), np.float64(0), local), to=INT64
        )

    def part(self, operation: Operation) -> str:
        """Return a calendar part, which is NaN where the date is."""
        graph = self._graph
        if operation == Operation.TIME_OF_DAY:
            seconds = graph("Cast", graph("Mod", self._local, np.int64(_DAY)), to=DOUBLE)
            return graph("Add", graph("Div", seconds, np.float64(3600)), self._zero_or_nan)
        cycle = graph("Mod", self._local, np.int64(_DAY * _DAYS_IN_400_YEARS))
        day = graph("Div", cycle, np.int64(_DAY))
        return graph(
            "Add", graph("Cast", self._part_of_day(operation, day), to=DOUBLE), self._zero_or_nan
        )

    def days_until(self, later: Date) -> str:
        """Return the days from this date to the other."""
        graph = self._graph
        seconds = graph("Sub", later.seconds, self.seconds)
        if self.has_zone != later.has_zone:
            seconds = graph("Add", seconds, graph("Sub", later.offset, self.offset))
        return graph("Div", seconds, np.float64(_DAY))

    def _part_of_day(self, operation: Operation, day: str) -> str:
        graph = self._graph
        if operation == Operation.WEEKDAY:  # 1970 began on a Thursday.
            return graph(
                "Add", graph("Mod", graph("Add", day, np.int64(3)), np.int64(7)), np.int64(1)
            )
        starts = np.arange(
            "1970", "2372", dtype="M8[Y]" if operation == Operation.DAY_OF_YEAR else "M8[M]"
        )
        first_days = starts.astype("M8[D]").astype(np.int64)
        # An estimate of the year or the month is the right one, or the one before it.
        periods = np.int64(400 if operation == Operation.DAY_OF_YEAR else 4800)
        late = graph("Max", graph("Sub", day, np.int64(5)), np.int64(0))
        guess = graph("Div", graph("Mul", late, periods), np.int64(_DAYS_IN_400_YEARS))
        is_next = graph("GreaterOrEqual", day, graph("Gather", first_days[1:], guess))
        period = graph("Add", guess, graph("Cast", is_next, to=INT64))
        if operation == Operation.MONTH:
            return graph("Add", graph("Mod", period, np.int64(12)), np.int64(1))
        return graph("Sub", day, graph("Gather", first_days - 1, period))
