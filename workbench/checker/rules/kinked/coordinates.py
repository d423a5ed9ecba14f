"""Coordinates for the closed span of a process on a set.

Theorem. On a stretch (a, b) of order m, Taylor's formula writes X_t with X(a+), ..., X^(m-1)(a+) and ∫ φ dX^(m-1),
for a function φ in L². Conversely all of these are limits of combinations of the X_t. So they, for all stretches of
a set, and the values at its points, span a dense subspace of the closed span of X on the set.

Each stretch is divided into cells. A site is a cell or one of the end values, multiplied by a power of two that
brings its jump or its variance near to 1.
"""

import collections
from typing import NamedTuple

import flint

from workbench.checker.algebra.definite import norm_bound
from workbench.checker.algebra.terms import Term, derivative
from workbench.checker.rules.kinked.relations import Relation


class Site(NamedTuple):
    """Cell number `position` of a part, on which time is `centre` + `radius` z for z in [-1, 1].

    With no `radius`, it is the derivative of this `order` at the part's low end, and its position is -1.
    """

    part: int
    position: int
    order: int
    centre: Term
    radius: Term | None
    scale: int

    @property
    def cell_order(self) -> int:
        """The order of a cell, and 0 for an end value."""
        return self.order if self.radius else 0

    def precedes(self, other: "Site") -> bool:
        """Whether the site is no later than another."""
        return (self.part, self.position, self.order) <= (other.part, other.position, other.order)

    def width(self, degree: int) -> int:
        """The number of coordinates below this degree."""
        return degree if self.radius else 1

    def localised(self, formula: Term, variable: Term) -> tuple[Term, Term]:
        """The formula, differentiated if the site is an end value, and what to put in for its variable."""
        if self.radius:
            return formula, self.centre + self.radius * variable
        return derivative(formula, variable, self.order), self.centre


# A random variable: for each site, a column of its coordinates of low degree.
Variable = dict[Site, flint.arb_mat]


class Image(NamedTuple):
    """Covariances with all the coordinates of some sites, within `error` in the Euclidean norm.

    Those of each site are kept as the coefficients of a polynomial, so that lists of different lengths can be added.
    """

    covariances: dict[Site, flint.arb_poly]
    error: flint.arb

    def __sub__(self, other: "Image") -> "Image":
        difference = {site: own - other.covariances[site] for site, own in self.covariances.items()}
        return Image(difference, self.error + other.error)

    def paired_with(self, variable: Variable) -> flint.arb:
        """A ball around the covariance with a variable on these sites."""
        products = (
            self.covariances[site][k] * weight
            for site, column in variable.items()
            for k, weight in enumerate(column.entries())
        )
        size = norm_bound(weight for column in variable.values() for weight in column.entries())
        return sum(products, flint.arb(0, (self.error * size).upper()))


class Space(NamedTuple):
    """The `sites` of a set. Its `relations` make some others redundant, and the `removed` lowest degrees on these."""

    sites: list[Site]
    removed: collections.Counter[Site]
    relations: list[Relation]

    def degrees(self, site: Site, degree: int) -> range:
        """The site's coordinates below this degree."""
        return range(self.removed[site], site.width(degree))

    def coordinates(self, degree: int) -> list[tuple[Site, int]]:
        """All the coordinates below this degree."""
        return [(site, k) for site in self.sites for k in self.degrees(site, degree)]
