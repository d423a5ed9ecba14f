"""Fragments: the measurements of many curves, each seen over a stretch of time only."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats, Indices, Mask
from workbench.estimation.data.covariates import Covariate

STACK_ENTRIES = 200_000  # in the matrices of one stack of runs, which keeps temporaries in the cache


@dataclass(frozen=True, eq=False)
class Fragments:
    """Measurements sorted by subject and time; `subject` indexes `ids`, and `notes` say what was left out.

    >>> from workbench.estimation import estimate, simulate
    >>> seen = estimate(simulate(np.minimum, 50, points=3), method="spectral").fragments
    >>> len(seen.ids), len(seen.times), len(seen.of(0)[0])
    (50, 150, 3)
    """

    ids: np.ndarray
    subject: Indices
    times: Floats
    values: Floats
    covariates: Floats  # measurement × term, as `coding` codes them
    labels: np.ndarray  # of each measurement's row in the user's table
    domain: tuple[float, float]  # the least and greatest time in that table, with or without a value
    coding: tuple[Covariate, ...] = ()
    origin: str | None = None  # the date of time 0, if the times were dates
    notes: tuple[str, ...] = ()

    @cached_property
    def sizes(self) -> Indices:
        """The number of measurements of each subject."""
        return np.bincount(self.subject, minlength=len(self.ids))

    @cached_property
    def starts(self) -> Indices:
        """The position of each subject's first measurement."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def positions(self) -> Indices:
        """For each measurement, how many of its subject's come before it."""
        return np.arange(len(self.times)) - self.starts[self.subject]

    @cached_property
    def spans(self) -> tuple[Floats, Floats]:
        """Each subject's first and last time."""
        return self.times[self.starts], self.times[self.starts + self.sizes - 1]

    @property
    def follow_ups(self) -> Floats:
        """How long each subject was followed."""
        return self.spans[1] - self.spans[0]

    def of(self, subject: int) -> tuple[Floats, Floats]:
        """The times and values of the subject at this position of `ids`."""
        rows = slice(self.starts[subject], self.starts[subject] + self.sizes[subject])
        return self.times[rows], self.values[rows]

    def take(self, subjects: Indices) -> "Fragments":
        """These subjects in this order; one listed twice becomes two."""
        sizes = self.sizes[subjects]
        rows = np.repeat(self.starts[subjects] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        return self.regrouped(rows, self.ids[subjects], np.repeat(np.arange(len(subjects)), sizes))

    def where(self, rows: Mask) -> "Fragments":
        """These measurements, and the subjects who have any of them."""
        present, subject = np.unique(self.subject[rows], return_inverse=True)
        return self.regrouped(rows, self.ids[present], subject)

    def before_last_visit(self) -> "Fragments":
        """The measurements from which each subject's last visit can be forecast."""
        return self.where(self.times < self.spans[1][self.subject])

    def regrouped(self, rows: Indices | Mask, ids: np.ndarray, subject: Indices) -> "Fragments":
        """These measurements, as those of the given subjects."""
        columns = {name: getattr(self, name)[rows] for name in ("times", "values", "covariates", "labels")}
        return replace(self, ids=ids, subject=subject, notes=(), **columns)

    def thinned(self, most: int) -> "Fragments":
        """At most `most` subjects, evenly spread over the list."""
        if len(self.ids) <= most:
            return self
        return self.take(((np.arange(most) + 0.5) * len(self.ids) / most).astype(np.intp))

    def shortened(self, most: int) -> "Fragments":
        """At most `most` measurements of each subject, evenly spread from its first to its last."""
        if self.sizes.max() <= most:
            return self
        slots_per_visit = ((most - 1) / np.maximum(self.sizes - 1, most - 1))[self.subject]
        slot, previous = (np.floor((self.positions - back) * slots_per_visit + 1e-9) for back in (0, 1))
        return self.where(slot > previous)

    def runs(self, longest: int) -> Iterator[Indices]:
        """The positions of all measurements, in stacks (run × visit) of runs of one length.

        A run is a subject's measurements or, if it has more than `longest`, a stretch of them.
        """
        pieces = -(-self.sizes // longest)
        run_length = -(-self.sizes // np.maximum(pieces, 1))
        firsts = np.flatnonzero(self.positions % run_length[self.subject] == 0)
        lengths = np.diff(firsts, append=len(self.times))
        for length in np.unique(lengths):
            rows = firsts[lengths == length, None] + np.arange(length)
            yield from np.array_split(rows, min(len(rows), rows.size * length // STACK_ENTRIES + 1))


def check_estimable(fragments: Fragments) -> None:
    """Refuse data that hold no covariance at all."""
    if not fragments.follow_ups.any():
        raise InputError("nobody has two visits at different times, so there is no covariance to estimate")
    if len(fragments.ids) < 2:
        raise InputError("there is only one subject, and a covariance needs at least two")
