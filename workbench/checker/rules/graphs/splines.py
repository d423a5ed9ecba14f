"""The limiting graph of a spline kernel, read from its precision.

Cut the interval into cells. Call a continuous covariance a *spline of order m* if on each pair of cells it is a
polynomial of degree below 2m in each time, except that two cells of one length, with times x and y from their left
ends, have one such polynomial on each side of x = y, and these differ by (-1)^m J_ij (y - x)^(2m-1) / (2m-1)!.
Tents and windowed integrals of Brownian motion are splines.

Theorem. Let z(f) list the one-sided derivatives of orders below m at the cuts, less those that others at the same cut
determine, and let Σ be the covariance of z(X). If J and Σ are invertible, the inner product of H(K) is

    Σ_ij (J⁻¹)_ij ∫ f_i^(m) g_j^(m)  +  z(f)ᵀ (Σ⁻¹ - M) z(g),

where f_i is f on cell i and M is the first term on Hermite's interpolating polynomials. The least limiting graph is the
diagonal, the lines x = y of the cells with (J⁻¹)_ij ≠ 0, and the pairs of cuts whose block of Σ⁻¹ - M is not 0.

Proof. Given z(X), what remains of K vanishes to order m at the cuts and has the same jumps, so it is J_ij times the
Green function of (-1)^m d^2m/dx^2m. Hence H(K) is the orthogonal sum of the interpolants, with the norm zᵀΣ⁻¹z, and of
the functions of H^m with z = 0, with the first term as their norm. The first term makes these two orthogonal too,
which gives the formula. Cut-off functions that are constant near the cuts map H(K) to itself, so a function that
vanishes on a separator splits into its parts, and by the formula they are orthogonal: that is the separation
equation. Near each point of the graph two bumps have an inner product that is not 0, so no point can be left out.
"""

import functools
import itertools
import math
import operator
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx

from workbench.checker.algebra.pieces import S, T, branch
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, pinned
from workbench.checker.algebra.terms import Rejected, Term, number, require
from workbench.checker.rules.graphs.continuity import require_continuous
from workbench.checker.rules.graphs.intervals import open_cells
from workbench.checker.rules.graphs.thin_sets import Line, ThinSet

MAX_SPLINE_CELLS = 40
PRECISION = "the precision of a spline kernel, which the checker computed in rational arithmetic"
_POLYNOMIALS = fmpq_mpoly_ctx.get(("s", "t"))
_S, _T = _POLYNOMIALS.gens()


class Jet(NamedTuple):
    """The derivative of some `order` at the end `place` of the cell with this number."""

    cell: int
    place: fmpq
    order: int


class Spline:
    """A kernel that is proved to be a spline: its `cells`, its `order` m, and the inverse of its matrix of jumps."""

    def __init__(self, times: Segment, cuts: list[Any], scope: Scope) -> None:
        segments = open_cells(times, cuts, scope)
        require(len(segments) <= MAX_SPLINE_CELLS, f"the kernel has more than {MAX_SPLINE_CELLS} pieces")
        self.cells = [(_rational(cell.low), _rational(cell.high)) for cell in segments]
        self._numbers = range(len(segments))
        # For i ≤ j: the polynomials for y > x and for y < x.
        self._pieces = {
            (i, j): _pieces(segments[i], segments[j], scope)
            for i, j in itertools.combinations_with_replacement(self._numbers, 2)
        }
        require_continuous(times, cuts, scope)
        above, below = self._pieces[0, 0]
        self.order = (int((above - below).total_degree()) + 1) // 2
        require(self.order > 0, "the kernel has no kink on the diagonal")
        degrees = (max(piece.degrees()) for pair in self._pieces.values() for piece in pair)
        require(max(degrees) < 2 * self.order, "the kernel's degree is too high for its kink")
        jumps = [[self._jump(min(i, j), max(i, j)) for j in self._numbers] for i in self._numbers]
        self.inverse_jumps = _inverse(fmpq_mat(jumps), "the matrix of jumps")

    def limiting_graph(self) -> ThinSet:
        lines: list[tuple[fmpq, fmpq, fmpq]] = []
        joined = ((i, j) for i, j in itertools.combinations(self._numbers, 2) if self.inverse_jumps[i, j])
        for lag, (low, high) in sorted(
            (self.cells[j][0] - self.cells[i][0], self.cells[i]) for i, j in joined
        ):
            continues = lines and lines[-1][1:] == (low, lag)
            lines.append((lines.pop()[0] if continues else low, high, lag))
        isolated = [
            (p, q)
            for p, q in self._joined_cuts()
            if not any(low <= p <= high and q - p == lag for low, high, lag in lines)
        ]
        return ThinSet(
            tuple(Line(*map(_term, line)) for line in lines), tuple((_term(p), _term(q)) for p, q in isolated)
        )

    def _jump(self, i: int, j: int) -> fmpq:
        above, below = self._pieces[i, j]
        degree = 2 * self.order - 1
        unit = (-1) ** self.order * (_T - _S - (self.cells[j][0] - self.cells[i][0])) ** degree
        multiple, remainder = divmod(above - below, unit)
        require(remainder == 0 and multiple.is_constant(), "a kink is of another order than the first")
        return multiple(0, 0) * math.factorial(degree)

    def _joined_cuts(self) -> list[tuple[fmpq, fmpq]]:
        """The pairs p < q of cuts whose block of Σ⁻¹ - M is not 0."""
        jets = [Jet(i, end, k) for i in self._numbers for end in self.cells[i] for k in range(self.order)]
        free, from_free = self._free_jets(jets)
        if not free:
            return []
        stiffness = from_free.transpose() * self._stiffness() * from_free
        precision = _inverse(self._covariances(free, free), "the covariance at the cuts") - stiffness
        entries = itertools.product(enumerate(jet.place for jet in free), repeat=2)
        return sorted({(p, q) for (row, p), (column, q) in entries if p < q and precision[row, column]})

    def _free_jets(self, jets: list[Jet]) -> tuple[list[Jet], fmpq_mat]:
        """A basis of the jets at each cut, and the matrix that gives all the jets from those."""
        free: list[Jet] = []
        weights: dict[tuple[Jet, Jet], fmpq] = {}
        for _, group in itertools.groupby(jets, key=lambda jet: jet.place):
            at_cut = list(group)
            # A row of the reduced echelon form says how much of its pivot's jet each jet holds.
            echelon, rank = self._covariances(at_cut, at_cut).rref()
            for row in echelon.tolist()[:rank]:
                free.append(next(jet for jet, weight in zip(at_cut, row, strict=True) if weight))
                weights |= {(jet, free[-1]): weight for jet, weight in zip(at_cut, row, strict=True)}
        return free, fmpq_mat([[weights.get((jet, basic), 0) for basic in free] for jet in jets])

    def _covariances(self, rows: list[Jet], columns: list[Jet]) -> fmpq_mat:
        return fmpq_mat([[self._covariance(*sorted((x, y))) for y in columns] for x in rows])

    def _covariance(self, first: Jet, second: Jet) -> fmpq:
        above, below = self._pieces[first.cell, second.cell]
        x, y = (jet.place - self.cells[jet.cell][0] for jet in (first, second))
        piece = above if y >= x else below
        for variable in "s" * first.order + "t" * second.order:
            piece = piece.derivative(variable)
        return piece(first.place, second.place)

    def _stiffness(self) -> fmpq_mat:
        """M, over all the jets. Only cells of one length are coupled, since J does not couple others."""
        blocks = [_hermite_stiffness(high - low, self.order) for low, high in self.cells]
        indices = list(itertools.product(self._numbers, range(2 * self.order)))
        return fmpq_mat(
            [[self.inverse_jumps[i, j] * blocks[i][k, n] for j, n in indices] for i, k in indices]
        )


def _hermite_stiffness(length: fmpq, m: int) -> fmpq_mat:
    """∫ f^(m) g^(m) over [0, length] for polynomials of degree below 2m, in terms of their jets at the two ends."""
    powers = range(2 * m)
    jets = fmpq_mat(
        [
            [math.perm(n, k) * end ** max(n - k, 0) for n in powers]
            for end in (fmpq(0), length)
            for k in range(m)
        ]
    )

    def integral(n: int, p: int) -> fmpq:
        exponent = max(n + p - 2 * m + 1, 1)
        return math.perm(n, m) * math.perm(p, m) * length**exponent / exponent

    coefficients = jets.inv()
    return (
        coefficients.transpose() * fmpq_mat([[integral(n, p) for p in powers] for n in powers]) * coefficients
    )


def _pieces(first: Segment, second: Segment, scope: Scope) -> tuple[fmpq_mpoly, fmpq_mpoly]:
    """The kernel on two cells, above and below the line that joins their corners if they have one length."""
    sides = [second, second]
    if first.high - first.low is second.high - second.low:
        on_line = S + second.low - first.low
        sides = [Segment(on_line, second.high), Segment(second.low, on_line)]
    regions = ((*scope.region, (S, first), (T, side)) for side in sides)
    above, below = (_polynomial(pinned(branch(scope.kernel, region), region)) for region in regions)
    return above, below


def _polynomial(term: Term) -> fmpq_mpoly:
    if term in (S, T):
        return _S if term is S else _T
    if term.op in ("add", "mul"):
        return functools.reduce(
            operator.add if term.op == "add" else operator.mul, map(_polynomial, term.args)
        )
    if term.op == "pow" and (exponent := term.args[1].whole or 0) > 0:
        return _polynomial(term.args[0]) ** exponent
    return _POLYNOMIALS.constant(_rational(term))


def _rational(term: Term) -> fmpq:
    require(term.op == "number", "the kernel is not piecewise a polynomial with rational coefficients")
    return fmpq(int(term.value.numerator), int(term.value.denominator))


def _term(value: fmpq) -> Term:
    return number(str(value))


def _inverse(matrix: fmpq_mat, name: str) -> fmpq_mat:
    try:
        return matrix.inv()
    except ZeroDivisionError:
        raise Rejected(f"{name} is singular") from None
