"""The odds that each link is real, pooled along the diagonals s - t = constant.

The graph of a process is mostly made of lines, so a weak link in a run of others is more credible than one
alone. Along each diagonal a hidden Markov chain is off, or on with one of a few signed strengths; a link may
also be real alone. The forward-backward recursion gives the posterior odds.
"""

import numpy as np

from workbench.recovery.neighbours import Floats, Indices

# The mean z-score in each state; a line keeps its sign, which is its row here.
SIGNED = np.array([[0.5, 1.0, 2.0, 4.0], [-0.5, -1.0, -2.0, -4.0]])
POSITIVE = np.array([[2.0, 4.0]])
_STRONGEST_Z = 6.0
_CHANGE_OF_STRENGTH = 0.02
_LONE_VARIANCE = 17.0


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
) -> Floats:
    """Posterior log odds of the links `first < second` among `size` points; absent links are off.

    `prior` is the chance that a line starts at a given link, and the least chance of a lone link; the lone
    links that stand out at that chance raise it for the rest.
    """
    lags, diagonal = np.unique(second - first, return_inverse=True)
    bounded = np.clip(z, -_STRONGEST_Z, _STRONGEST_Z)
    lone, bounded_lone = (
        _lone_log_odds(x if strengths.min() < 0 else x.clip(0), prior) for x in (z, bounded)
    )

    # Indexed by position, diagonal and state; state 0 is off.
    means = strengths.ravel()
    likelihood = np.zeros((size, len(lags), 1 + len(means)))
    likelihood[..., 0] = 1
    likelihood[first, diagonal, 1:] = np.exp((means * bounded[:, None] - means**2 / 2) / redundancy)
    likelihood[first, diagonal, 0] = 1 + np.exp(bounded_lone)

    # Lines often stop within a few points of the side of the square, where a difference runs off the grid.
    position = np.arange(size)[:, None]
    near_side = (position <= order) | (position >= size - lags - order - 1)
    stop = np.where(near_side, 0.5, min(0.3, 3 / size))
    start = np.where(position[:, 0] <= order, size * prior, prior) / len(means)
    signs, levels = strengths.shape
    drift = np.kron(np.eye(signs), np.eye(levels) * (1 - levels * _CHANGE_OF_STRENGTH) + _CHANGE_OF_STRENGTH)
    posterior = np.maximum(_smooth(likelihood, start, stop, drift)[first, diagonal], 1e-300)
    in_line = np.log(posterior[:, 1:].sum(axis=1)) - np.log(posterior[:, 0])
    strong = np.zeros((size + 2, len(lags)), dtype=bool)
    strong[first + 1, diagonal] = np.abs(z) > 2
    alone = ~(strong[first, diagonal] | strong[first + 2, diagonal]) & (second - first > max(order, 1))
    found_alone = np.count_nonzero(alone & (lone > 2))
    raised = lone + np.log1p(found_alone / (prior * size**2))
    return np.logaddexp(in_line + np.logaddexp(0, bounded_lone), raised)


def _lone_log_odds(z: Floats, prior: float) -> Floats:
    """The log odds that a z-score has a wide normal distribution rather than the standard one."""
    return np.log(prior) - np.log(_LONE_VARIANCE) / 2 + z**2 / 2 * (1 - 1 / _LONE_VARIANCE)


def _smooth(likelihood: Floats, start: Floats, stop: Floats, drift: Floats) -> Floats:
    """Unnormalised state probabilities; `start` and `stop` are the chances of a switch at each position."""
    size, diagonals, states = likelihood.shape
    carry_on = np.zeros((states, states))
    carry_on[0, 0], carry_on[1:, 1:] = 1, drift
    switch_on = np.r_[0, np.ones(states - 1)]
    stopping = stop[..., None] * switch_on
    going = 1 - stopping
    forward, backward = np.empty_like(likelihood), np.empty_like(likelihood)
    ones = np.ones((states, 1))
    state = np.tile(1 - switch_on, (diagonals, 1))
    for at in range(size):
        moved = (state * going[at]) @ carry_on + state[:, :1] * (start[at] * switch_on)
        moved[:, :1] += (state * stopping[at]) @ ones
        moved *= likelihood[at]
        state = forward[at] = moved / (moved @ ones)
    state = np.ones((diagonals, states))
    for at in reversed(range(size)):
        backward[at] = state
        ahead = state * likelihood[at]
        moved = (ahead @ carry_on) * going[at] + ahead[:, :1] * stopping[at]
        moved[:, 0] += ahead @ (start[at] * switch_on)
        state = moved / (moved @ ones)
    return forward * backward
