"""The odds that each link is real, pooled along the diagonals s - t = constant.

The graph of a process is mostly made of lines, so a weak link in a run of others is more credible than one
alone. Along each diagonal runs a hidden Markov chain. It is off, or in a line of one sign, which has one of a
few strengths or has paused; a link may also be real alone. The forward-backward recursion (Rabiner, 1989)
gives the posterior odds. The constants were set on the processes of benchmarks/recovery_accuracy.py.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.recovery.arrays import Floats, Indices, Mask

# The mean z-score in each state of a line, one row a sign. At 0 the line has paused, and its links are absent.
SIGNED = np.array([[0.0, 0.5, 1.0, 2.0, 4.0], [0.0, -0.5, -1.0, -2.0, -4.0]])
POSITIVE = np.array([[0.0, 2.0, 4.0]])
# Larger z-scores count as this much in a line, so that one strong link does not vouch for its neighbours.
_STRONGEST_Z = 6.0
# The chances, at each link, that a line moves to the next strength up or down, pauses, or resumes.
_CHANGE, _PAUSE, _RESUME = 0.03, 0.005, 0.05
# Lines end this many times in the length of the grid, but last for three links or so on the shortest.
_ENDS_PER_GRID, _HIGHEST_CHANCE_TO_END = 3, 0.3
# At a break in the process, a line is this many times as likely to start, and ends with this chance.
_START_AT_BREAK, _END_AT_BREAK = 20, 0.95
# The variance of the z-score of a lone link: 1 from sampling and 16 from its unknown strength.
_LONE_VARIANCE = 17.0
# Diagonals are smoothed together in groups, of at least this many and of about this many links in all.
_DIAGONALS_AT_ONCE, _LINKS_AT_ONCE = 48, 50_000


def link_log_odds(
    first: Indices,
    second: Indices,
    z: Floats,
    *,
    size: int,
    prior: float,
    strengths: Floats,
    order: int = 0,
    redundancy: float = 1.0,
    breaks: Mask | None = None,
) -> Floats:
    """Posterior log odds of the links `first < second` among `size` points; absent links are off.

    `prior` is the chance that a line starts at a given link, and the least chance of a lone link; the lone
    links that stand out at that chance raise it for the rest. `redundancy` successive z-scores count as one.
    `breaks` marks the points at which the process starts afresh, where lines are likely to start and to end.
    """
    chain = _Chain(
        size, prior, strengths, order, redundancy, np.zeros(size, bool) if breaks is None else breaks
    )
    lone_z = z if strengths.min() < 0 else z.clip(min=0)
    lone = _lone_log_odds(lone_z, prior)
    bounded_lone = _lone_log_odds(lone_z.clip(-_STRONGEST_Z, _STRONGEST_Z), prior)
    bounded_z = z.clip(-_STRONGEST_Z, _STRONGEST_Z)

    lags, diagonal = np.unique(second - first, return_inverse=True)
    in_line = np.empty(len(z))
    at_once = max(_DIAGONALS_AT_ONCE, _LINKS_AT_ONCE // size)
    for start in range(0, len(lags), at_once):
        chosen = (start <= diagonal) & (diagonal < start + at_once)
        where = first[chosen], diagonal[chosen] - start
        in_line[chosen] = chain.log_odds(
            lags[start : start + at_once], where, bounded_z[chosen], bounded_lone[chosen]
        )

    # Empirical Bayes: each clear link with no strong one beside it raises the prior chance of the others.
    strong = (first * size + second)[np.abs(z) > 2]
    before, after = (first - 1) * size + second - 1, (first + 1) * size + second + 1
    is_alone = ~np.isin(before, strong) & ~np.isin(after, strong) & (second - first > max(order, 1))
    found_alone = np.count_nonzero(is_alone & (lone > 2))
    raised_lone = lone + np.log1p(found_alone / (prior * size**2))
    return np.logaddexp(in_line + np.logaddexp(0, bounded_lone), raised_lone)


def _lone_log_odds(z: Floats, prior: float) -> Floats:
    """The log odds that a z-score has a wide normal distribution rather than the standard one."""
    return np.log(prior) - np.log(_LONE_VARIANCE) / 2 + z**2 / 2 * (1 - 1 / _LONE_VARIANCE)


@dataclass(frozen=True)
class _Chain:
    """The chain along a diagonal. State 0 is off, and the others are the entries of `strengths` in order."""

    size: int
    prior: float
    strengths: Floats
    order: int
    redundancy: float
    breaks: Mask

    def log_odds(self, lags: Indices, where: tuple[Indices, Indices], z: Floats, lone: Floats) -> Floats:
        """The log odds that a line is on at the links `where`, given as positions and indices into `lags`."""
        means = np.r_[0, self.strengths.ravel()]
        is_on = means != 0
        positions, diagonals = where
        length = positions.max() + 1

        # Likelihoods against the standard normal, by position, diagonal and state.
        likelihood = np.zeros((length, len(lags), len(means)))
        likelihood[..., ~is_on] = 1
        of_links = np.exp((means * z[:, None] - means**2 / 2) / self.redundancy)
        of_links[:, ~is_on] += np.exp(lone)[:, None]
        likelihood[positions, diagonals] = of_links

        posterior = np.maximum(self._smooth(likelihood, lags)[positions, diagonals], np.finfo(float).tiny)
        return np.log(posterior[:, is_on].sum(axis=1)) - np.log(posterior[:, ~is_on].sum(axis=1))

    @cached_property
    def _within_lines(self) -> Floats:
        """The chances of a step between the states of a line, given that it goes on."""
        signs, levels = self.strengths.shape
        chances = _CHANGE * (np.eye(levels, k=1) + np.eye(levels, k=-1))
        chances[1:, 0] = _PAUSE
        # A line resumes at one of its two greatest strengths, since a weak one cannot be told from a pause.
        chances[0, 1:] = 0
        chances[0, -2:] = _RESUME / 2
        return np.kron(np.eye(signs), chances + np.diag(1 - chances.sum(axis=1)))

    def _transitions(self, chance_to_start: float, chance_to_end: float) -> Floats:
        """The chances of a step from the state of a row to the state of a column."""
        is_on = self.strengths.ravel() != 0
        transitions = np.ones((1 + len(is_on), 1 + len(is_on)))
        transitions[0, 1:] = chance_to_start * is_on / is_on.sum()
        transitions[1:, 0] = chance_to_end
        transitions[1:, 1:] = (1 - chance_to_end) * self._within_lines
        return transitions

    def _smooth(self, likelihood: Floats, lags: Indices) -> Floats:
        """The probabilities of the states given all the z-scores, up to a factor for each link."""
        length, diagonals, states = likelihood.shape
        # Lines often start or end within a few points of a side of the square, where a difference runs off.
        inside = self._transitions(self.prior, min(_HIGHEST_CHANCE_TO_END, _ENDS_PER_GRID / self.size))
        at_first_side = self._transitions(self.size * self.prior, 0.5)
        at_last_side = self._transitions(self.prior, 0.5)
        at_break = self._transitions(_START_AT_BREAK * self.prior, _END_AT_BREAK)
        transitions = np.array([inside, at_break, at_first_side, at_last_side])
        firsts = np.arange(length + 1)[:, None]
        seconds = np.minimum(firsts + lags, self.size - 1)
        is_at_break = (self.breaks[firsts] | self.breaks[seconds]) & (firsts > 0)
        is_at_first_side, is_at_last_side = firsts <= self.order, seconds >= self.size - self.order - 1
        place = np.select([is_at_break, is_at_first_side, is_at_last_side], [1, 2, 3], default=0)
        is_all_inside = place.max(axis=1) == 0

        def step(state: Floats, position: int, backwards: bool) -> Floats:
            if is_all_inside[position]:
                return state @ (inside.T if backwards else inside)
            return np.einsum("dji,di->dj" if backwards else "dij,di->dj", transitions[place[position]], state)

        total = np.ones((states, 1))
        posterior = np.empty_like(likelihood)
        forward = np.tile(np.eye(states)[0], (diagonals, 1))
        for position in range(length):
            forward = step(forward, position, backwards=False) * likelihood[position]
            forward = posterior[position] = forward / (forward @ total)
        # Past the last position no link was tried, so the line has ended or paused.
        is_idle = np.r_[0, self.strengths.ravel()] == 0
        backward = step(np.tile(is_idle * 1.0, (diagonals, 1)), length, backwards=True)
        for position in reversed(range(length)):
            posterior[position] *= backward
            backward = step(backward * likelihood[position], position, backwards=True)
            backward /= backward @ total
        return posterior
