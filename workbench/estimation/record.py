"""All that a fit knows apart from the measurements themselves, which is what a stored fit holds."""

from collections.abc import Hashable
from dataclasses import dataclass

from workbench.estimation.data.scales import Scale
from workbench.estimation.inference.combination import Combination
from workbench.estimation.inference.sampling_error import SamplingError
from workbench.estimation.moments import Moments


@dataclass(frozen=True, eq=False)
class Skewed:
    """A second fit of skewed data, on the logarithmic scale that they chose. It makes the predictions."""

    scale: Scale
    moments: Moments


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Record(Moments):
    """The moments, on the scale of `transform` if the user gave one, and what is needed to use them."""

    transform: Scale | None = None
    skewed: Skewed | None = None
    combination: Combination | None = None
    sampling: SamplingError | None = None
    columns: tuple[Hashable, Hashable, Hashable] = ("id", "time", "value")  # as the data named them
    origin: str | None = None  # the date of time 0
