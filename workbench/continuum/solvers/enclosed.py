"""What a solver returns when it has guaranteed digits and no formula."""

from typing import NamedTuple

import flint

from workbench.continuum.proofs import Json


class Enclosure(NamedTuple):
    """A `ball` that the checker computed from the `proof`, and that is certain to hold the value."""

    ball: flint.arb
    proof: Json
