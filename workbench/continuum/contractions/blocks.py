"""A covariance plus a block of finite rank that vanishes on the squares of a cover: another completion."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from workbench.checker.rules.derived import proved_on
from workbench.continuum import proofs
from workbench.continuum.admission import admit
from workbench.continuum.closed_forms.completion import Completion
from workbench.continuum.norms.certifying import checked, shortest
from workbench.continuum.norms.formulas import pieces_of
from workbench.continuum.piecewise.branches import Grid
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.problem import Problem, problem_for
from workbench.continuum.proofs import Json
from workbench.continuum.setting import Setting
from workbench.domains.covers import Cover, union
from workbench.formulas.branches import substitute
from workbench.formulas.printing import latex, readable
from workbench.formulas.vocabulary import s, t
from workbench.kernels.core import Kernel

Matrix = Sequence[Sequence[sympy.Expr]]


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

    >>> import workbench as wb
    >>> other = wb.continuum.from_contraction("min(s,t)", "0:1/2, 1/2:1", left=["1/4"], right=["1"], contraction=[[1]])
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

    def _parts(self) -> tuple[sympy.Expr, list[tuple[sympy.Expr, sympy.Expr]]]:
        """The block, written with names for its functions, and what each name stands for."""
        block = self.derivation
        left, right = (
            [sympy.Function(f"{letter}{k}") for k in range(1, len(side) + 1)]
            for letter, side in (("a", block.left), ("c", block.right))
        )
        products = (
            sympy.Mul(weight, a(s) * c(t) + a(t) * c(s), evaluate=False)
            for a, row in zip(left, block.weights, strict=True)
            for c, weight in zip(right, row, strict=True)
        )
        names = (name(t) for name in (*left, *right))
        return sympy.Add(*products), list(zip(names, (*block.left, *block.right), strict=True))

    def description(self, sign: str = "+") -> str:
        """The formula, with the definitions of its functions."""
        (block, functions), base = self._parts(), "K⋆" if isinstance(self.base, Completion) else "K"
        lines = [f"{base}(s,t) {sign} {readable(block)}, where"]
        for name, function in functions:
            lines += [
                f"  {name} = {readable(x)} for {where}" for x, where in _nonzero_pieces(function, False)
            ]
        return "\n".join([*lines, "  and these functions are 0 elsewhere."])

    def __str__(self) -> str:
        return self.description()

    __repr__ = __str__

    def latex(self, sign: str = "+") -> str:
        """A formula for mathematics mode, with amsmath."""
        (block, functions), base = self._parts(), "K_\\star" if isinstance(self.base, Completion) else "K"
        rows = [f"& {base}(s,t) {sign} {latex(block)}"]
        for name, function in functions:
            cases = [f"{latex(x)} & {where}" for x, where in _nonzero_pieces(function, True)]
            listed = " \\\\ ".join([*cases, "0 & \\text{elsewhere}"])
            rows.append(f"{latex(name)} &= \\begin{{cases}} {listed} \\end{{cases}}")
        return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"

    def to_json(self) -> Json:
        return {"description": str(self), "formula": proofs.text(self.expression)}


def _nonzero_pieces(function: sympy.Expr, typeset: bool) -> list[tuple[sympy.Expr, str]]:
    return [(formula, cell.inequality("t", typeset)) for cell, formula in pieces_of(function) if formula != 0]


def described(source: Setting, cover: Cover, grid: Grid) -> Json:
    """The fields of a proof that say to what a block is added, and where."""
    return {
        "source": proofs.text(source.kernel),
        "covariance": admit(source).proofs,
        "on": proofs.intervals(source.squares[0]),
        "cover": proofs.intervals(cover.intervals),
        **proofs.grid(grid),
    }
