"""Decide which pairs of cells the graph of a kernel joins.

Two cells are joined if they are dependent given the process on all the others. That leaves out dependence that
sits exactly on the cells' ends, which the graph must hold too: it is drawn in cells that touch it, and shows
when they are slightly widened. So the result is a picture of the limiting graph (Waghmare and Panaretos,
*Continuously Indexed Graphical Models*, 2024). That holds the diagonal, so neighbours are joined unless the
process falls apart between them into two independent ones. In order:

1. If every interval separates its past from its future, the limiting graph is the diagonal.
2. Otherwise `evidence` proposes a graph, and `is_independent` checks it and has the last word.
3. Where some values determine others, independence of each pair does not add up to separation. The graph
   given is then the smallest serrated domain whose overlaps are shown to separate.

A pair is *settled* if its answer rests on a proof.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

import numpy as np
import sympy

from workbench.continuum import is_independent
from workbench.errors import InputError
from workbench.formulas import Assumptions
from workbench.formulas.printing import readable
from workbench.kernels import Kernel
from workbench.recovery.arrays import Mask, band
from workbench.recovery.kernel.evidence import Evidence, clustered_evidence, derivatives
from workbench.recovery.kernel.kinks import Kinks
from workbench.recovery.precision.balls import ZERO_DIGITS

# A question takes from a hundredth of a second to several, about as the square of the formula's length. All
# are asked if their number times that square is at most _EFFORT, or if they are few; otherwise only some.
_EFFORT, _FEW_QUESTIONS, _SPOT_CHECKS = 2000, 6, 2
# The seconds allowed to one question. After one about cells goes undecided no more are asked, unless all must be.
_TIME_LIMIT, _TIME_LIMIT_FOR_ALL = 5.0, 20.0
# Cells that only touch the limiting graph are dependent once they are widened by this share of a cell.
_WIDENING = sympy.Rational(1, 100)

Span = tuple[sympy.Expr, sympy.Expr]


@dataclass(frozen=True)
class Pairs:
    """Which pairs of cells are `joined`, which of those answers are `settled`, and `notes` on the rest."""

    joined: Mask
    settled: Mask
    notes: tuple[str, ...] = ()


@dataclass
class PairJudge:
    """Decides the pairs of any partition of `low`:`high`.

    `kernel` may have parameters, and a pair is then joined if it is for some of their values. `example` is the
    kernel at typical values, for the numerical evidence.
    """

    kernel: Kernel
    example: Kernel
    low: sympy.Expr
    high: sympy.Expr
    prove_all: bool = False
    progress: Callable[[int, int], None] | None = None
    _obstacle: str = field(default="", init=False)  # Why the last undecided question was.

    def decide(self, boundaries: list[sympy.Expr]) -> Pairs:
        """The graph between the cells that have these ends."""
        cells, self._obstacle = len(boundaries) - 1, ""
        if cells <= 2 or self._has_the_diagonal:
            pairs = Pairs(band(cells, 1), np.ones((cells, cells), dtype=bool))
        elif moving := Kinks.of(self.kernel.expression).parameters:
            names = ", ".join(sorted(map(str, moving)))
            raise InputError(f"the kernel's kinks move with {names}, and so does its graph: give a value")
        elif self.derivatives is not None and (
            evidence := clustered_evidence(self.example, boundaries, self.derivatives)
        ):
            pairs = self._check(evidence, boundaries)
        else:
            pairs = self._separating_domain(boundaries)
        if self._obstacle and not pairs.settled.all():
            pairs = replace(pairs, notes=(*pairs.notes, f"a proof was sought: {self._obstacle}"))
        self._obstacle = ""
        self._part_independent_neighbours(pairs, boundaries)
        return pairs

    @cached_property
    def derivatives(self) -> int | None:
        """How many derivatives the process has; None if it has all."""
        return derivatives(self.example, self.low, self.high)

    @cached_property
    def _has_the_diagonal(self) -> bool:
        """Whether every interval a:b is proved to separate its past from its future."""
        taken = {symbol.name for symbol in self.kernel.parameters}
        names = (name for number in count() if (name := f"end{number}") not in taken)
        a, b = (sympy.Symbol(next(names), real=True) for _ in range(2))
        try:
            order = Assumptions.read([self.low < a, a < b, b < self.high])
            return self._ask([(self.low, a)], [(b, self.high)], [(a, b)], order) is True
        except InputError:  # A fault in the kernel itself is raised again by the questions without symbols.
            return False

    def _check(self, evidence: Evidence, boundaries: list[sympy.Expr]) -> Pairs:
        """Check the proposed graph: all that each cell is not joined to at once, and then each edge.

        If that is too much work, only the first cells, the longest edge and the faintest are checked, unless one fails.
        """
        cells = len(boundaries) - 1
        joined, settled = evidence.joined | band(cells, 1), band(cells, 1)
        apart = {
            cell: later
            for cell, row in enumerate(np.triu(~joined))
            if (later := np.flatnonzero(row).tolist())
        }
        questions = len(apart) + np.count_nonzero(np.triu(joined, 2))
        affordable = max(_FEW_QUESTIONS, _EFFORT / max(sympy.count_ops(self.kernel.expression), 1) ** 2)
        is_thorough = self.prove_all or questions <= affordable or not evidence.fits_kinks

        for done, (cell, later) in enumerate(apart.items()):
            if done >= _SPOT_CHECKS and not is_thorough:
                break
            answer = self._are_independent([cell], later, boundaries)
            settled[cell, later] = settled[later, cell] = answer is True
            is_thorough |= answer is False

        waiting = np.argwhere(np.triu(~settled)).tolist()
        waiting.sort(key=lambda pair: (not joined[tuple(pair)], evidence.strength[tuple(pair)]))
        # The longest edge sets the follow-up, so it is checked first.
        if edges := [pair for pair in waiting if joined[tuple(pair)]]:
            longest = max(edges, key=lambda pair: pair[1] - pair[0])
            waiting.insert(0, waiting.pop(waiting.index(longest)))
        for done, (i, j) in enumerate(waiting):
            if (done >= _SPOT_CHECKS or not joined[i, j]) and not is_thorough:
                break
            if self.progress and is_thorough:
                self.progress(done, len(waiting))
            answer = self._are_independent([i], [j], boundaries)
            if answer is True and joined[i, j]:
                answer = self._are_independent([i], [j], boundaries, widened=True)
            if answer is not None:
                is_thorough |= bool(joined[i, j]) == answer
                joined[i, j] = joined[j, i] = not answer
                settled[i, j] = settled[j, i] = True

        notes = []
        if unsettled := np.count_nonzero(np.triu(~settled)):
            remedy = "" if self._obstacle else "; --prove-all, or prove_all=True, asks for every proof"
            notes.append(
                f"{unsettled} pairs of cells are not settled: they rest on numerical evidence, in which a "
                f"partial correlation under 1e-{ZERO_DIGITS} counts as 0{remedy}"
            )
            if not evidence.fits_kinks:
                notes.append(
                    "no grid fits the kernel's kinks, so the pairs not settled may be joined in error"
                )
        return Pairs(joined, settled, tuple(notes))

    def _separating_domain(self, boundaries: list[sympy.Expr]) -> Pairs:
        """For each cell, the shortest run of the cells after it that separates it from all that follows."""
        cells = len(boundaries) - 1
        seems_analytic = self.derivatives is None and not Kinks.of(self.example.expression)
        joined, settled = band(cells, 1), band(cells, 1)
        last = 1
        for cell in range(cells - 2):
            last = max(last, cell + 1)
            while last < cells - 1:
                start, stop = boundaries[cell + 1], boundaries[last + 1]
                answer = self._ask([(self.low, start)], [(stop, self.high)], [(start, stop)])
                if answer or (answer is None and seems_analytic):
                    settled[: cell + 1, last + 1 :] |= answer is True
                    break
                last += 1
            joined[cell, cell : last + 1] = True
        joined, settled = joined | joined.T, settled | settled.T
        if settled.all():
            return Pairs(joined, settled)
        reason = (
            "the process seems analytic, and its graph is then the diagonal"
            if seems_analytic and not (joined & ~settled).any()
            else "some values of the process determine others, so pairs are joined unless shown to be separated"
        )
        return Pairs(
            joined,
            settled,
            (f"{np.count_nonzero(np.triu(~settled))} pairs of cells are not settled: {reason}",),
        )

    def _part_independent_neighbours(self, pairs: Pairs, boundaries: list[sympy.Expr]) -> None:
        """Remove the edge at each boundary where the process before it is independent of the process after."""
        ends = np.array(boundaries, dtype=float)
        for cell, boundary in enumerate(boundaries[1:-1]):
            before, after = (np.linspace(ends[side], ends[side + 1], 6)[1:-1] for side in (cell, cell + 1))
            block = self.example.float_matrix(np.r_[before, after])
            seems_zero = np.abs(block[:4, 4:]).max() <= 1e-12 * np.abs(block).max()
            if seems_zero and self._ask([(self.low, boundary)], [(boundary, self.high)], []):
                pairs.joined[cell, cell + 1] = pairs.joined[cell + 1, cell] = False

    def _are_independent(
        self, first: list[int], second: list[int], boundaries: list[sympy.Expr], widened: bool = False
    ) -> bool | None:
        """Whether two sets of cells are independent given all the other cells."""
        margin = _WIDENING * min(np.diff(boundaries)) if widened else 0
        one, other = (
            _merged(
                (max(boundaries[k] - margin, self.low), min(boundaries[k + 1] + margin, self.high))
                for k in side
            )
            for side in (first, second)
        )
        edges = [self.low, *(end for span in sorted(one + other) for end in span), self.high]
        rest = [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
        return self._ask(one, other, rest)

    @property
    def _has_given_up(self) -> bool:
        return bool(self._obstacle) and not self.prove_all

    def _ask(
        self, first: list[Span], second: list[Span], given: list[Span], assume: Assumptions | None = None
    ) -> bool | None:
        """Whether the separation equation holds; None if that is undecided."""
        if self._has_given_up:
            return None
        one, other, held = (
            ", ".join(f"{readable(a)}:{readable(b)}" for a, b in spans) for spans in (first, second, given)
        )
        time_limit = _TIME_LIMIT_FOR_ALL if self.prove_all else _TIME_LIMIT
        try:
            verdict = is_independent(
                self.kernel, one, other, given=held, assume=assume, time_limit=time_limit
            )
        except InputError as error:
            # A kernel with no value at an end of the interval still has a graph inside it.
            if not {self.low, self.high} & set((error.witness or {}).get("point", ())):
                raise
            self._obstacle = str(error)
            return None
        if verdict.status == "undecided" and assume is None:
            self._obstacle = verdict.reason
        return {"proved": True, "refuted": False}.get(verdict.status)


def _merged(spans: Iterable[Span]) -> list[Span]:
    """Increasing spans, with those that meet made into one."""
    merged: list[Span] = []
    for low, high in spans:
        if merged and low <= merged[-1][1]:
            low = merged.pop()[0]
        merged.append((low, high))
    return merged
