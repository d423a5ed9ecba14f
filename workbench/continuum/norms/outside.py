"""The search for a proof that a function lies outside the space. The checker's rule is `norms/outside`."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import sympy

from workbench.checker.algebra.scope import Scope
from workbench.checker.rules.norms.outside import RULES
from workbench.continuum import proofs
from workbench.continuum.limits import USUAL
from workbench.continuum.norms.layout import Layout, Parts
from workbench.continuum.norms.representing import inner_points
from workbench.continuum.norms.singular import UNDEFINED
from workbench.continuum.obstacles import Obstacle, or_obstacle
from workbench.continuum.proofs import Json
from workbench.continuum.solvers.representers.equations import exact_weights
from workbench.continuum.solvers.representers.functionals import Atom, Density, differentiated
from workbench.continuum.wording.predictions import functional_in_words
from workbench.continuum.wording.sentences import Sentence, number, say
from workbench.formulas.algebra import tidy
from workbench.formulas.constants import released
from workbench.formulas.vocabulary import s

# Under an analytic kernel, a function is searched for a singularity up to this derivative.
_HIGHEST_DERIVATIVE = 12
# A function outside a span of finite rank may yet agree with a member at a few points.
_SPARE_POINTS = 5
_SIDES = {1: "right", -1: "left"}


class Exclusion(NamedTuple):
    """A `proof` that the checker has accepted, with the `reason` in words."""

    proof: Json
    reason: Sentence


_GROWTH = Exclusion(
    {"by": "growth"},
    say(
        "Continued analytically, every function in the space has $f(t)^2/K(t,t)$ bounded on the line, and $f$ has not."
    ),
)


def local_exclusion(layout: Layout) -> Exclusion | None:
    """From how the function behaves beside one cut, which is quick to see."""
    return _first_accepted(layout, itertools.chain(_broken_at_cuts(layout), _too_rough(layout)))


def global_exclusion(layout: Layout) -> Exclusion | None:
    """From growth at infinity, or from a relation between several times, as for a kernel of finite rank."""
    integrals = [Density(cell, sympy.S.One) for cell in layout.open_cells]
    choices = (
        layout.atoms,
        lambda: [*layout.atoms(), *inner_points(layout, _SPARE_POINTS)],
        lambda: [*layout.atoms(), *integrals],
    )
    found = (or_obstacle(lambda choose=choose: _solved_relation(layout, choose())) for choose in choices)
    relations = (x for x in found if isinstance(x, Exclusion))
    return _first_accepted(layout, itertools.chain(relations, [_GROWTH]))


def _first_accepted(layout: Layout, proposals: Iterator[Exclusion]) -> Exclusion | None:
    function, times = proofs.text(layout.function), proofs.intervals(layout.times)

    def rule(proof: Json, scope: Scope) -> None:
        RULES[proof["by"]](scope.formula(function, "t"), scope.intervals(times), proof, scope)

    for proposal in proposals:
        outcome = layout.problem.check(functools.partial(rule, proposal.proof))
        if not isinstance(outcome, Obstacle):
            return proposal
    return None


def _broken_at_cuts(layout: Layout) -> Iterator[Exclusion]:
    """That a value or a derivative is 0 at a cut, or is the same on its two sides."""
    one = sympy.S.One
    for place in layout.cuts:
        beside = [(cell, 1 if cell.low == place else -1) for cell in layout.open_cells if place in cell[:2]]
        orders = [layout.order(cell) for cell, _ in beside]
        relations: list[Parts] = [[(Atom(place), one)]]
        for (_, side), order in zip(beside, orders, strict=True):
            relations += [[(Atom(place, 0, side), one), (Atom(place), -one)]]
            relations += [[(Atom(place, k, side), one)] for k in range(3 if order is None else order)]
        if len(beside) == 2 and layout.path(beside[0][0]) != layout.path(beside[1][0]):
            highest = min(_HIGHEST_DERIVATIVE + 1 if order is None else order for order in orders)
            relations += [[(Atom(place, k, 1), one), (Atom(place, k, -1), -one)] for k in range(highest)]
        for parts in relations:
            if isinstance(found := or_obstacle(_seems_broken, layout, parts), Exclusion):
                yield found


def _seems_broken(layout: Layout, parts: Parts) -> Exclusion | None:
    """The relation, if at sample points the function breaks it and the kernel keeps it."""
    if layout.sample.is_zero(sympy.Add(*(weight * layout.read(atom) for atom, weight in parts))):
        return None
    for probe in layout.probes:
        covariances = (
            weight * key * coefficient
            for atom, weight in parts
            for key, coefficient in atom.act(probe).items()
        )
        if not probe.sample.is_zero(sympy.Add(*covariances)):
            return None
    return _relation(layout, parts)


def _solved_relation(layout: Layout, parts: list[Any]) -> Exclusion | None:
    """Solves L K = 0 and L f = 1."""
    rows = [*layout.equations(parts, [{} for _ in layout.probes]), (*map(layout.read, parts), sympy.S.One)]
    weights = exact_weights(rows, layout.anywhere, USUAL.terms)
    if not weights:
        return None
    first = next(iter(weights.values()))
    return _relation(layout, [(parts[index], tidy(weight / first)) for index, weight in weights.items()])


def _relation(layout: Layout, parts: Parts) -> Exclusion:
    value = released(tidy(sympy.Add(*(weight * layout.read(part) for part, weight in parts))))
    return Exclusion(
        {"by": "relation", **layout.written(parts)},
        say(
            "The process satisfies {} $= 0$, and so does every function in the space; for $f$ this comes to ${}$.",
            _in_words(parts),
            number(value) if value.is_number else value,
        ),
    )


def _in_words(parts: Parts) -> Sentence:
    """A derivative is shown with its side where the relation has it from both."""
    first = parts[0][0]
    if isinstance(first, Atom) and list(parts) == [
        (first._replace(side=1), 1),
        (first._replace(side=-1), -1),
    ]:
        primes = "′" * first.order
        return say(f"$X{primes}({{}}+) - X{primes}({{}}-)$", first.place, first.place)
    return functional_in_words(parts, {})


def _too_rough(layout: Layout) -> Iterator[Exclusion]:
    for cell in layout.open_cells:
        order, path = layout.order(cell), layout.path(cell)
        for end, side in ((cell.low, 1), (cell.high, -1)):
            where = {"beside": proofs.ends(cell), "side": _SIDES[side]}
            if not order or _is_singular(path, 1, end):
                yield Exclusion(
                    {"by": "increment", **where},
                    say(
                        "Near ${}$, $f$ changes faster than the standard deviation of the increments allows.",
                        end,
                    ),
                )
            if not _may_be_singular(path):
                continue
            for k in range(1, (_HIGHEST_DERIVATIVE if order is None else order) + 1):
                if _is_singular(path, k, end):
                    yield Exclusion(
                        {"by": "roughness", "order": k, **where},
                        say(
                            "Every function in the space has a derivative of order ${}$ that is square integrable "
                            "near ${}$, and $f$ has not.",
                            k,
                            end,
                        ),
                    )


def _may_be_singular(path: sympy.Expr) -> bool:
    has_a_root_or_a_pole = any(
        not (x.exp.is_Integer and x.exp > 0) for x in path.atoms(sympy.Pow) if x.has(s)
    )
    return has_a_root_or_a_pole or bool(path.has(sympy.log, sympy.asin, sympy.acos))


def _is_singular(path: sympy.Expr, order: int, end: sympy.Expr) -> bool:
    return bool(differentiated(path, s, order).xreplace({s: end}).has(*UNDEFINED))
