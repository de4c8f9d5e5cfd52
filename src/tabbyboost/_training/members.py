"""The parameter ``members``: from the caller's list to each member's parameters, and back."""

from typing import Any

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.schema import Schema
from tabbyboost._parameters import PARAMETERS
from tabbyboost._parameters.kinds import MEMBER_KEYS
from tabbyboost._training.formulas import spell_formulas


def member_parameters(parameters: dict[str, Any]) -> list[dict[str, Any]]:
    """Return what each listed member overrides, with weights that add up to 1."""
    members = [
        {name: x if name == "weight" else PARAMETERS[name].check(x) for name, x in own.items()}
        for own in parameters["members"] or ()
    ]
    counts = [member.get("iterations") or 0 for member in members]
    if not any(counts):
        if any("weight" in member or member.get("learning_rate") for member in members):
            raise CatBoostError("members with a weight or a learning_rate need their iterations")
        return [member | {"iterations": None} for member in members]
    if not all(counts):
        raise CatBoostError("members must all have iterations, or none of them")
    counts = share_out(parameters["iterations"] or sum(counts), counts)
    first_rate, rate = members[0].get("learning_rate"), parameters["learning_rate"]
    weights = [member.get("weight", 1) for member in members]
    total = 1 if abs(sum(weights) - 1) < 1e-9 else sum(weights)  # A refit keeps the same bits.
    for member, count, weight in zip(members, counts, weights, strict=True):
        member |= {"iterations": count, "weight": weight / total}
        if rate and first_rate and member.get("learning_rate"):
            member["learning_rate"] *= rate / first_rate
    return members


def share_out(trees: int, counts: list[int]) -> list[int]:
    """Scale the members' tree counts to add up to `trees`."""
    if trees < len(counts):
        raise CatBoostError(f"iterations={trees} is too few for {len(counts)} members")
    spare, total = trees - len(counts), sum(counts) - len(counts)
    shares = [1 + spare * (count - 1) // max(total, 1) for count in counts]
    shares[0] += trees - sum(shares)
    return shares


def describe_member(plan: _core.Plan, schema: Schema) -> dict[str, Any]:
    """Return a member as the parameter lists it."""
    spelled = {
        "boosting_type": "Ordered" if plan.ordered else "Plain",
        "derived_features": spell_formulas(plan.derived_features, schema),
    }
    return {name: spelled[name] if name in spelled else getattr(plan, name) for name in MEMBER_KEYS}
