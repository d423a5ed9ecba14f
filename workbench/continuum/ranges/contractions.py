"""Completions other than the canonical one (Waghmare and Panaretos 2022).

Given an overlap J, the canonical completion leaves two uncorrelated processes, one on each side of it. Adding the block
Σ Ψ_ij a_i(s) c_j(t) correlates them, where the a_i and the c_j are their covariances with orthonormal variables. The
result is a covariance exactly if Ψ is a contraction. The checker's rule is `norms/contraction`.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import sympy

from workbench.arguments import whole_number
from workbench.checker.rules.derived import proved_on
from workbench.checker.rules.norms.contraction import MAX_RANK
from workbench.continuum import proofs
from workbench.continuum.admission import admit
from workbench.continuum.closed_forms.completion import Completion, complete
from workbench.continuum.limits import TIME_LIMIT, USUAL, attempt
from workbench.continuum.norms.certifying import checked, require_serrated, shortest
from workbench.continuum.norms.formulas import function_from
from workbench.continuum.norms.layout import Layout
from workbench.continuum.norms.times import overlaps_between, time_in
from workbench.continuum.obstacles import NoClosedForm, Obstacle, Obstructed
from workbench.continuum.piecewise.branches import Grid
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.piecewise.separable import total
from workbench.continuum.prediction import EXPLICIT, predict
from workbench.continuum.problem import Problem, problem_for
from workbench.continuum.proofs import Json
from workbench.continuum.reading import setting_of
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.representers.functionals import Atom
from workbench.continuum.solvers.representers.representer import Representer
from workbench.deadline import Deadline
from workbench.domains.covers import Cover, Span, compare, union
from workbench.errors import InputError
from workbench.formulas.algebra import tidy
from workbench.formulas.assumptions import Assume
from workbench.formulas.branches import substitute
from workbench.formulas.constants import released
from workbench.formulas.parsing import exact
from workbench.formulas.printing import latex, readable
from workbench.formulas.vocabulary import s, t
from workbench.kernels.core import Kernel

Matrix = Sequence[Sequence[sympy.Expr]]
BOTH_SIGNS: list[Matrix] = [[[-sympy.S.One]], [[sympy.S.One]]]


@dataclass(frozen=True, eq=False)
class Block:
    """The block Σ `weights`[i][j] `left`[i](s) `right`[j](t), with a `proof` that adding it leaves a completion."""

    left: Sequence[sympy.Expr]
    right: Sequence[sympy.Expr]
    weights: Matrix
    proof: Json

    def added_to(self, kernel: sympy.Expr) -> sympy.Expr:
        products = (
            sympy.Mul(weight, substitute(first, {t: s}), second)
            for a, row in zip(self.left, self.weights, strict=True)
            for c, weight in zip(self.right, row, strict=True)
            for first, second in ((a, c), (c, a))
        )
        return sympy.Add(kernel, *products)

    def covariance_proof(self, problem: Problem, times: Spans) -> Json:
        return self.proof

    def verified(self, source: Setting) -> "Block":
        """The block, once the checker has accepted its proof."""
        checked(
            problem_for(self.added_to(source.kernel), source.known),
            lambda scope: proved_on(self.proof, scope),
        )
        return self


class OtherCompletion(Kernel):
    """A covariance on the union of the `cover`: a `base`, K⋆ or K, plus a block of finite rank off the squares.

    >>> other = from_contraction("min(s,t)", "0:1/2, 1/2:1", left=["1/4"], right=["1"], contraction=[[1]])
    >>> other("1/4", "1"), other("1/4", "1/2")
    (1/2, 1/4)
    """

    def __init__(self, base: Kernel, cover: Cover, block: Block) -> None:
        super().__init__(block.added_to(cover.assumptions.adopt(base.expression)), cover.assumptions)
        self.base, self.cover, self.derivation = base, cover, block
        self.domain = union(cover.intervals, cover.assumptions)

    def _exact(self, x: sympy.Expr, y: sympy.Expr) -> sympy.Expr:
        value = super()._exact(x, y)
        return value if value.has(s, t, sympy.Piecewise) else shortest(value)

    def _lines(self, show: Any) -> list[tuple[str, str]]:
        """Each side of the equations that define the kernel."""
        block = self.derivation
        names = [
            [f"{letter}{k + 1}" for k in range(len(side))]
            for letter, side in (("a", block.left), ("c", block.right))
        ]
        left, right = ([sympy.Function(name) for name in side] for side in names)
        base = sympy.Function("K⋆" if isinstance(self.base, Completion) else "K")(s, t)
        products = (
            weight * (a(s) * c(t) + a(t) * c(s))
            for a, row in zip(left, block.weights, strict=True)
            for c, weight in zip(right, row, strict=True)
        )
        definitions = zip((*left, *right), (*block.left, *block.right), strict=True)
        return [
            ("", f"{show(base)} + {show(sympy.Add(*products))}"),
            *((show(f(t)), show(x)) for f, x in definitions),
        ]

    def __str__(self) -> str:
        (_, formula), *definitions = self._lines(readable)
        return "\n".join([f"{formula}, where", *(f"  {name} = {value}" for name, value in definitions)])

    __repr__ = __str__

    def latex(self) -> str:
        """A formula for mathematics mode, with amsmath."""
        rows = (f"{name} &{' =' * bool(name)} {value}" for name, value in self._lines(latex))
        return "\\begin{aligned}\n" + " \\\\\n".join(rows).replace("⋆", "_\\star") + "\n\\end{aligned}"

    def to_json(self) -> Json:
        return {"description": str(self), "formula": proofs.text(self.expression)}


def from_contraction(
    kernel: Any,
    cover: Any,
    left: Sequence[Any],
    right: Sequence[Any],
    contraction: Any,
    overlap: int | None = None,
    assume: Assume = None,
    time_limit: float | Deadline = TIME_LIMIT,
) -> OtherCompletion:
    """The completion with a contraction of finite rank at one overlap, and canonical at the others.

    What the overlap leaves of X at the times `left` is made orthonormal in the order given, and likewise at the times
    `right`. The matrix `contraction` gives the correlations between the two lists. `overlap` counts from 0, and may be
    left out if only one parts the times.

    >>> from_contraction("min(s,t)", "0:1/2, 1/2:1", ["1/4"], ["3/4", "1"], [["3/5", "4/5"]])("1/4", "3/4")
    1/4 + 3*sqrt(2)/40
    """
    deadline = Deadline.of(time_limit)
    canonical = complete(kernel, cover, assume, time_limit=deadline)
    omega = require_serrated(canonical.cover)
    earlier, later = (_times(omega, side) for side in (left, right))
    matrix = _read_contraction(contraction, len(earlier), len(later))
    (completion,) = with_contractions(
        canonical, _overlap(omega, earlier, later, overlap), earlier, later, [matrix], deadline
    )
    return completion


def extreme_completions(
    kernel: Kernel, cover: Cover, earlier: sympy.Expr, later: sympy.Expr, deadline: Deadline
) -> tuple[OtherCompletion, OtherCompletion]:
    """The completions with the least and the greatest value at two times that one overlap parts."""
    crossed = overlaps_between(cover, earlier, later)
    if len(crossed) > 1:
        raise NoClosedForm(
            "across several overlaps, the completions that attain the ends have no formula here"
        )
    canonical = complete(kernel, cover, time_limit=deadline)
    least, greatest = with_contractions(canonical, crossed.start, [earlier], [later], BOTH_SIGNS, deadline)
    return least, greatest


def with_contractions(
    canonical: Completion,
    overlap: int,
    left: list[sympy.Expr],
    right: list[sympy.Expr],
    contractions: list[Matrix],
    deadline: Deadline,
) -> list[OtherCompletion]:
    """One completion for each contraction."""
    cover = require_serrated(canonical.cover)
    setting = setting_of(canonical, cover.assumptions, (canonical.domain,))
    blocks = attempt(deadline, _blocks, setting, cover, overlap, left, right, contractions)
    if isinstance(blocks, Obstacle):
        raise NoClosedForm(f"no formula was found for the completion: {blocks}")
    return [OtherCompletion(canonical, cover, block) for block in blocks]


def _times(cover: Cover, listed: Any) -> list[sympy.Expr]:
    items = (
        listed.split(",")
        if isinstance(listed, str)
        else list(listed)
        if isinstance(listed, Iterable)
        else [listed]
    )
    if not 1 <= len(items) <= MAX_RANK:
        raise InputError(f"each side needs from 1 to {MAX_RANK} times")
    return [time_in(cover, item) for item in items]


def _read_contraction(contraction: Any, rows: int, columns: int) -> Matrix:
    entries = np.array(contraction, dtype=object, ndmin=2)
    if entries.shape != (rows, columns):
        raise InputError(
            f"the contraction needs a row for each of {rows} left times, and a column for each of {columns} right ones"
        )
    matrix = sympy.Matrix(rows, columns, [exact(entry) for entry in entries.flat])
    if (sympy.eye(rows) - matrix * matrix.T).applyfunc(tidy).is_positive_semidefinite is False:
        raise InputError("the matrix is not a contraction: its largest singular value is above 1")
    return matrix.tolist()


def _overlap(cover: Cover, left: list[sympy.Expr], right: list[sympy.Expr], chosen: int | None) -> int:
    """The number of the overlap that has all the left times before it, and all the right ones after it."""
    known = cover.assumptions
    parting = [
        p
        for p, (before, after) in enumerate(itertools.pairwise(cover.intervals))
        if all(compare(x, after.low, known) < 0 for x in left)
        and all(compare(y, before.high, known) > 0 for y in right)
    ]
    if chosen is not None:
        parting = [p for p in parting if p == whole_number(chosen, "the overlap", 0)]
    if not parting:
        raise InputError("the left times must lie before the overlap, and the right times after it")
    if len(parting) > 1:
        raise InputError(
            f"say at which overlap the contraction acts, from overlap={parting[0]} to {parting[-1]}"
        )
    return parting[0]


class _Innovation(NamedTuple):
    """A variable, as the `parts` of a functional, with its `covariances` with X(t) on each cell and its `variance`."""

    parts: dict[Any, sympy.Expr]
    covariances: list[sympy.Expr]
    variance: sympy.Expr


def _blocks(
    setting: Setting,
    cover: Cover,
    overlap: int,
    left: list[sympy.Expr],
    right: list[sympy.Expr],
    contractions: list[Matrix],
) -> list[Block]:
    problem, (domain,) = setting.problem, setting.squares
    places = [*left, *right, *(end for interval in cover.intervals for end in interval)]
    layout = Layout(problem, sympy.S.Zero, domain, places)
    sides = [_innovations(layout, cover.shared(overlap), times) for times in (left, right)]
    members = [[_member(innovation, layout, places) for innovation in side] for side in sides]
    functions = [[function for function, _ in side] for side in members]
    about = {
        "by": "contraction",
        **described(setting, cover, layout.grid),
        "left": [proof for _, proof in members[0]],
        "right": [proof for _, proof in members[1]],
    }
    blocks = []
    for matrix in contractions:
        weights = [
            [
                entry / sympy.sqrt(released(a.variance * c.variance))
                for entry, c in zip(row, sides[1], strict=True)
            ]
            for row, a in zip(matrix, sides[0], strict=True)
        ]
        proof = {**about, "contraction": [list(map(proofs.text, row)) for row in matrix]}
        blocks.append(Block(functions[0], functions[1], weights, proof).verified(setting))
    return blocks


def described(source: Setting, cover: Cover, grid: Grid) -> Json:
    """The fields of a proof that say to what a block is added, and where."""
    return {
        "source": proofs.text(source.kernel),
        "covariance": admit(source).proofs,
        "on": proofs.intervals(source.squares[0]),
        "cover": proofs.intervals(cover.intervals),
        **proofs.grid(grid),
    }


def _innovations(layout: Layout, given: Spans, times: list[sympy.Expr]) -> list[_Innovation]:
    """What is left of X at each time, given the set and the times before it in the list (Gram and Schmidt)."""
    found: list[_Innovation] = []
    for time in times:
        parts = {Atom(time): sympy.S.One}
        for part, weight in _prediction(layout, given, time):
            parts[part] = parts.get(part, 0) - weight
        for earlier in found:
            multiple = _value_at(time, earlier.covariances, layout) / earlier.variance
            for part, weight in earlier.parts.items():
                parts[part] = tidy(parts.get(part, 0) - multiple * weight)
        covariances = [
            tidy(sympy.Add(*(weight * total(layout.column(part)[k]) for part, weight in parts.items())))
            for k in range(len(layout.probes))
        ]
        variance = _value_at(time, covariances, layout)
        if layout.sample.is_zero(variance):
            raise InputError(f"no variance remains at {readable(time)}, so there is nothing to correlate")
        found.append(_Innovation(parts, covariances, variance))
    return found


def _prediction(layout: Layout, given: Spans, time: sympy.Expr) -> list[tuple[Any, sympy.Expr]]:
    """The best prediction of X at a time, with each integral split at the layout's cuts."""
    if not given:
        return []
    ((_, predictor),) = predict(layout.problem, given, (Span(time, time),), USUAL, EXPLICIT)
    if not isinstance(predictor, Representer):
        raise Obstructed(str(predictor))
    parts: list[tuple[Any, sympy.Expr]] = []
    for part, weight in predictor.parts:
        if isinstance(part, Atom):
            pieces = [part._replace(place=part.place.xreplace({s: time}))]
        else:
            cells = layout.sample.cells(part.on, layout.grid.cuts)
            pieces = [part._replace(on=cell) for cell in cells if not cell.is_point]
        parts += [(piece, tidy(weight.xreplace({s: time}))) for piece in pieces]
    return parts


def _value_at(time: sympy.Expr, covariances: list[sympy.Expr], layout: Layout) -> sympy.Expr:
    holding = (layout.sample.holds(probe.cell, layout.sample(time)) for probe in layout.probes)
    return next(itertools.compress(covariances, holding))


def _member(innovation: _Innovation, layout: Layout, places: list[sympy.Expr]) -> tuple[sympy.Expr, Json]:
    """The variable's covariance with X(t) as one formula, and the proof that it is."""
    on_cells = {
        probe.cell: formula for probe, formula in zip(layout.probes, innovation.covariances, strict=True)
    }
    function = function_from([(cell, on_cells[cell]) for cell in layout.cells])
    functional = Layout(layout.problem, function, layout.times, places).written(
        list(innovation.parts.items())
    )
    return function, {
        "function": proofs.text(function),
        "variance": proofs.text(innovation.variance),
        **functional,
    }
