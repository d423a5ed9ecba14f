"""The steps of a construction, written as the JSON that the checker reads."""

from typing import Any

import sympy

from workbench.continuum.proofs import Json, text


def step(rule: str, **fields: Any) -> Json:
    return {"rule": rule, **{name: _written(value) for name, value in fields.items()}}


def _written(value: Any) -> Any:
    if isinstance(value, list | tuple | sympy.Tuple):
        return [_written(item) for item in value]
    if isinstance(value, dict) and "rule" not in value:
        return {name: _written(item) for name, item in value.items()}
    return text(value) if isinstance(value, sympy.Basic) else value


def rank_one(weight: sympy.Expr, feature: sympy.Expr = sympy.S.One) -> Json:
    return step("square", weight=weight, feature=feature)


def sum_of(*steps: Json) -> Json:
    return steps[0] if len(steps) == 1 else step("sum", of=steps)


def product_of(*steps: Json) -> Json:
    factors = [factor for factor in steps if factor != rank_one(sympy.S.One)] or steps[:1]
    return factors[0] if len(factors) == 1 else step("product", of=factors)


def combination(*terms: tuple[Any, sympy.Expr]) -> list[dict[str, sympy.Expr]]:
    """The `terms` of a process Σ c(t) X(f(t)), from the pairs (c, f)."""
    return [{"weight": sympy.S(weight), "clock": clock} for weight, clock in terms]
