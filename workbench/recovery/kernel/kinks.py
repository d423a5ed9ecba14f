"""The straight lines along which a kernel's formula switches branch.

The lines of a limiting graph lie along them, and along their repeats: a process with a kink at lag w has
edges at lags w, 2w, and so on. A grid shows such lines without blurring only if the kinks map it to itself.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass

import sympy

from workbench.formulas import s, t


@dataclass(frozen=True)
class Kinks:
    """Kinks at fixed `times`, and along the `lines` t = slope·s + intercept other than the diagonal.

    `are_straight` is false if the formula also switches along a curve, or along a line that was not recognised.
    """

    times: frozenset[sympy.Expr]
    lines: frozenset[tuple[sympy.Expr, sympy.Expr]]
    are_straight: bool

    @classmethod
    def of(cls, formula: sympy.Expr) -> "Kinks":
        times, lines, are_straight = set(), set(), True
        for switch in _switches(formula):
            across, up = switch.diff(s), switch.diff(t)
            constant = switch.subs({s: 0, t: 0})
            if not switch.has(s, t) or switch.subs(t, s).expand() == 0:
                continue
            if across.has(s, t) or up.has(s, t):
                are_straight = False
            elif across == 0 or up == 0:
                times.add(-constant / (across + up))
            else:
                lines |= {(-across / up, -constant / up), (-up / across, -constant / across)}
        return cls(frozenset(times), frozenset(lines), are_straight)

    def __bool__(self) -> bool:
        return bool(self.times or self.lines or not self.are_straight)

    @property
    def parameters(self) -> set[sympy.Symbol]:
        """The parameters that move a kink."""
        places = [*self.times, *(number for line in self.lines for number in line)]
        return set().union(*(place.free_symbols for place in places))

    def closure(self, times: list[sympy.Expr], most: int) -> list[sympy.Expr] | None:
        """These increasing times, the kinks between them, and all that the lines lead to from those.

        It is None if there would be more than `most`.
        """
        low, high = times[0], times[-1]
        found = {*times, *(time for time in self.times if low < time < high)}
        waiting = list(found)
        while waiting and len(found) <= most:
            time = waiting.pop()
            images = {(slope * time + intercept).expand() for slope, intercept in self.lines}
            new = {image for image in images - found if low < image < high}
            found |= new
            waiting += new
        return sorted(found) if len(found) <= most else None

    def images(self, time: sympy.Expr, among: Container[sympy.Expr]) -> Iterator[sympy.Expr]:
        """The later times `among` these that a line, or a repeat of it, pairs with `time`."""
        for slope, intercept in self.lines:
            earlier = time
            while (image := (slope * earlier + intercept).expand()) in among and image > earlier:
                yield image
                earlier = image


def _switches(formula: sympy.Expr) -> set[sympy.Expr]:
    """The expressions whose signs choose the branches of a formula, each free of branches itself."""
    switches = [part.args[0] for part in formula.atoms(sympy.Abs, sympy.sign, sympy.Heaviside)]
    switches += [part.lhs - part.rhs for part in formula.atoms(sympy.core.relational.Relational)]
    for part in formula.atoms(sympy.Max, sympy.Min):
        switches += [one - other for k, one in enumerate(part.args) for other in part.args[:k]]
    # sqrt((s - t - w)^2) is a kink too.
    switches += [
        factor
        for power in formula.atoms(sympy.Pow)
        if not power.exp.is_integer and power.base.is_polynomial(s, t)
        for factor, multiplicity in sympy.factor_list(power.base, s, t)[1]
        if multiplicity > 1
    ]
    return {branch.expand() for switch in switches for branch in _branches(switch)}


def _branches(expression: sympy.Expr) -> Iterator[sympy.Expr]:
    """The expression with each abs, min and max replaced by one of its branches, in every way."""
    part = min(expression.atoms(sympy.Abs, sympy.Max, sympy.Min), key=sympy.default_sort_key, default=None)
    if part is None:
        yield expression
        return
    for branch in (part.args[0], -part.args[0]) if isinstance(part, sympy.Abs) else part.args:
        yield from _branches(expression.xreplace({part: branch}))
