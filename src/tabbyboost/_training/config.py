"""What the caller asks of a fit, apart from its rows."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tabbyboost._compat.arguments import translate
from tabbyboost._model.metadata import Task
from tabbyboost._model.predictor import Predictor
from tabbyboost._parameters import PARAMETERS
from tabbyboost._training.callbacks import Listener


class FitConfig(NamedTuple):
    """All the parameters are checked, and under their main names."""

    task: Task
    given: Mapping[str, Any]
    """The estimator's own parameters."""
    overrides: Mapping[str, Any]
    """Those that were passed to this fit alone."""
    init_model: Predictor | None = None
    listeners: Sequence[Listener] = ()

    @property
    def parameters(self) -> dict[str, Any]:
        """The parameters that apply."""
        return translate({**self.given, **self.overrides})

    @property
    def loss(self) -> Any:
        """The loss that is given or inherited, if any."""
        loss = self.parameters["loss_function"]
        if loss is None and self.init_model is not None:
            return self.init_model.parameters["loss_function"]
        return loss

    def overridden(self, **parameters: Any) -> FitConfig:
        """Return the configuration with more overrides."""
        return self._replace(overrides={**self.overrides, **parameters})

    def fingerprint(self) -> str:
        """Spell what must stay the same for a snapshot to be resumed.

        Defaults are left out, so that a parameter from a later release does not change it.
        """
        changed = {
            name: value
            for name, value in sorted(self.parameters.items())
            if PARAMETERS[name].shapes_model and value != PARAMETERS[name].default
        }
        if changed.keys() >= {"iterations", "learning_rate"} and not changed.keys() & {
            "effort",
            "members",
        }:
            changed["iterations"] = "any"  # Nothing else depends on it, so a fit may be lengthened.
        return json.dumps(changed, default=_spell_function)


def _spell_function(function: Any) -> list[Any]:
    code = getattr(function, "__code__", None)
    name = getattr(function, "__qualname__", type(function).__qualname__)
    return [name] if code is None else [name, code.co_code.hex(), code.co_names, code.co_consts]
