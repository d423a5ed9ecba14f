"""Decide which pairs of cells the graph of a kernel joins.

Two cells are joined if they are dependent given the process on all the others. That leaves out dependence that
sits exactly on the cells' ends, which the graph must hold too: it is drawn in cells that touch it, and shows
when they are slightly widened. So the result is a picture of the limiting graph (Waghmare and Panaretos,
*Continuously Indexed Graphical Models*, 2024). That holds the diagonal, so neighbours are joined unless the
process falls apart between them into two independent ones. In order:

1. If `limiting_graph` proves what the limiting graph is, that is drawn.
2. Otherwise `evidence` proposes a graph, and `is_independent` checks it and has the last word.
3. Where some values determine others, independence of each pair does not add up to separation. The graph
   given is then the smallest serrated domain whose overlaps are shown to separate.

A pair is *settled* if its answer rests on a proof.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import sympy

from workbench.errors import InputError
from workbench.kernels import Kernel
from workbench.recovery.arrays import Mask, band
from workbench.recovery.kernel.evidence import Evidence, clustered_evidence, derivatives
from workbench.recovery.kernel.kinks import Kinks
from workbench.recovery.kernel.questions import Questions
from workbench.recovery.precision.balls import ZERO_DIGITS

# A question takes from a hundredth of a second to several, about as the square of the formula's length. All
# are asked if their number times that square is at most _EFFORT, or if they are few; otherwise only some.
_EFFORT, _FEW_QUESTIONS, _SPOT_CHECKS = 2000, 6, 2
# Neighbours are asked whether they are independent if this many points of each have no visible covariance.
_POINTS_SCREENED, _VISIBLE = 4, 1e-12


@dataclass(frozen=True)
class Pairs:
    """Which pairs of cells are `joined`, which of those answers are `settled`, and `notes` on the rest."""

    joined: Mask
    settled: Mask
    notes: tuple[str, ...] = ()

    def with_note(self, reason: str) -> "Pairs":
        """The same, with the `reason` why some pairs are not settled, if any are not."""
        if not (unsettled := np.count_nonzero(np.triu(~self.settled))):
            return self
        return replace(self, notes=(f"{unsettled} pairs of cells are not settled: {reason}",))


class PairJudge:
    """Decides the pairs of any partition of `low`:`high`.

    `kernel` may have parameters, and a pair is then joined if it is for some of their values. `example` is the
    kernel at typical values, for the numerical evidence.
    """

    def __init__(
        self,
        kernel: Kernel,
        example: Kernel,
        low: sympy.Expr,
        high: sympy.Expr,
        prove_all: bool,
        progress: Callable[[int, int], None] | None,
    ) -> None:
        self.kernel, self.example, self.prove_all, self.progress = kernel, example, prove_all, progress
        self.ask = Questions(kernel, low, high, is_patient=prove_all)

    @cached_property
    def derivatives(self) -> int | None:
        """How many derivatives the process has; None if it has all."""
        return derivatives(self.example, self.ask.low, self.ask.high)

    def decide(self, boundaries: list[sympy.Expr]) -> Pairs:
        """The graph between the cells that have these ends."""
        cells, self.ask.obstacle = len(boundaries) - 1, ""
        if cells <= 2:
            pairs = Pairs(band(cells, 1), np.ones((cells, cells), dtype=bool))
        elif (graph := self.ask.limiting_graph) is not None:
            pairs = Pairs(graph.at_resolution(boundaries), np.ones((cells, cells), dtype=bool))
        elif moving := Kinks.of(self.kernel.expression).parameters:
            names = ", ".join(sorted(map(str, moving)))
            raise InputError(f"the kernel's kinks move with {names}, and so does its graph: give a value")
        elif self.derivatives is not None and (
            evidence := clustered_evidence(self.example, boundaries, self.derivatives)
        ):
            pairs = self._check(evidence, boundaries)
        else:
            pairs = self._separating_domain(boundaries)
        if self.ask.obstacle and not pairs.settled.all():
            pairs = replace(pairs, notes=(*pairs.notes, f"a proof was sought: {self.ask.obstacle}"))
        self._part_independent_neighbours(pairs, boundaries)
        return pairs

    def _check(self, evidence: Evidence, boundaries: list[sympy.Expr]) -> Pairs:
        """Check the proposed graph: each cell against all that it is not joined to, and then each edge.

        Unless that is done thoroughly, only the first few of each kind are checked, and all if one of them fails.
        """
        cells = len(boundaries) - 1
        joined, settled = evidence.joined.copy(), band(cells, 1)
        is_thorough = self._needs_every_check(evidence)

        absent = np.triu(~joined)
        for done, cell in enumerate(np.flatnonzero(absent.any(axis=1)).tolist()):
            if done >= _SPOT_CHECKS and not is_thorough:
                break
            others = np.flatnonzero(absent[cell]).tolist()
            answer = self.ask.are_independent([cell], others, boundaries)
            settled[cell, others] = settled[others, cell] = answer is True
            is_thorough |= answer is False

        edges = _most_doubtful_first(evidence)
        waiting = edges + np.argwhere(absent & ~settled).tolist()
        for done, (i, j) in enumerate(waiting):
            if done >= min(_SPOT_CHECKS, len(edges)) and not is_thorough:
                break
            if self.progress and is_thorough:
                self.progress(done, len(waiting))
            answer = self.ask.are_independent([i], [j], boundaries, widened=evidence.only_touching[i, j])
            if answer is not None:
                is_dependent = not answer
                is_thorough |= is_dependent != joined[i, j]
                joined[i, j] = joined[j, i] = is_dependent
                settled[i, j] = settled[j, i] = True

        reason = f"they rest on numerical evidence, in which a partial correlation under 1e-{ZERO_DIGITS} counts as 0"
        if not evidence.fits_kinks:
            reason += "; no grid fits the kernel's kinks, so they may be joined in error"
        if not self.ask.obstacle:
            reason += "; --prove-all, or prove_all=True, asks for every proof"
        return Pairs(joined, settled).with_note(reason)

    def _needs_every_check(self, evidence: Evidence) -> bool:
        """Whether that was asked for, or is cheap, or the evidence is in doubt."""
        edges = np.count_nonzero(np.triu(evidence.joined, 2))
        questions = edges + np.count_nonzero(np.triu(~evidence.joined).any(axis=1))
        length = max(sympy.count_ops(self.kernel.expression), 1)
        is_cheap = questions <= max(_FEW_QUESTIONS, _EFFORT / length**2)
        may_hide_an_edge = edges == 0 and self.ask.every_interval_separates is False
        return bool(self.prove_all or is_cheap or may_hide_an_edge or not evidence.fits_kinks)

    def _separating_domain(self, boundaries: list[sympy.Expr]) -> Pairs:
        """For each cell, the shortest run of the cells after it that separates it from all that follows."""
        cells = len(boundaries) - 1
        seems_analytic = self.derivatives is None and not Kinks.of(self.example.expression)
        joined, settled = band(cells, 1), band(cells, 1)
        last = 1
        for cell in range(cells - 2):
            last = max(last, cell + 1)
            while last < cells - 1:
                answer = self.ask.separates(boundaries[cell + 1], boundaries[last + 1])
                if answer or (answer is None and seems_analytic):
                    settled[: cell + 1, last + 1 :] |= answer is True
                    break
                last += 1
            joined[cell, cell : last + 1] = True
        if np.triu(joined, 2).any():
            reason = "some values of the process determine others, so pairs are joined unless shown to be separated"
        else:
            reason = "the process seems analytic, and its graph is then the diagonal"
        return Pairs(joined | joined.T, settled | settled.T).with_note(reason)

    def _part_independent_neighbours(self, pairs: Pairs, boundaries: list[sympy.Expr]) -> None:
        """Remove the edge at each boundary where the process before it is independent of the process after."""
        self.ask.obstacle = ""
        ends = np.array(boundaries, dtype=float)
        shares = (np.arange(_POINTS_SCREENED) + 0.5) / _POINTS_SCREENED
        for cell, boundary in enumerate(boundaries[1:-1]):
            before, after = (ends[k] + shares * (ends[k + 1] - ends[k]) for k in (cell, cell + 1))
            covariances = np.abs(self.example.float_matrix(np.r_[before, after]))
            across = covariances[:_POINTS_SCREENED, _POINTS_SCREENED:]
            if across.max() <= _VISIBLE * covariances.max() and self.ask.falls_apart_at(boundary):
                pairs.joined[cell, cell + 1] = pairs.joined[cell + 1, cell] = False


def _most_doubtful_first(evidence: Evidence) -> list[list[int]]:
    """The edges beyond neighbours: the longest, which sets the follow-up, and then from the faintest up."""
    edges = np.argwhere(np.triu(evidence.joined, 2)).tolist()
    longest = max(edges, key=lambda edge: edge[1] - edge[0], default=None)
    return sorted(edges, key=lambda edge: (edge != longest, evidence.strength[edge[0], edge[1]]))
