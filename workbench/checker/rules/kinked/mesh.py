"""The mesh that a certificate describes: the sites of each set, and the covariances between them."""

import collections
import functools
import itertools
from typing import Any

import flint
from gmpy2 import mpq

from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.definite import norm_bound
from workbench.checker.algebra.ellipses import binary_size
from workbench.checker.algebra.pieces import S, T, at
from workbench.checker.algebra.scope import Scope, whole
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import MAX_NUMBER_BITS, Rejected, Term, derivative, number, require
from workbench.checker.rules.kinked.blocks import Block, Resolution, halved_block, plain_blocks
from workbench.checker.rules.kinked.coordinates import Image, Site, Space, Variable
from workbench.checker.rules.kinked.partition import Partition, break_across, vanishes_along
from workbench.checker.rules.kinked.relations import relations

MAX_DEGREE = 128
MAX_ACCURACY_BITS = 1024
MAX_COORDINATES = 1280
MAX_CELLS = 256
MAX_SETS = 64
MAX_MODELS = 1500


class TooManyCells(Rejected):
    """The kernel varies too quickly on a set, or has a singularity too near it."""


class Mesh:
    """The sites of a partition, whose stretches are divided at the fractions in `divisions`.

    Use it at the resolution's precision.
    """

    def __init__(self, partition: Partition, divisions: dict[int, list[Any]], resolution: Resolution) -> None:
        self.partition, self.divisions, self.resolution = partition, divisions, resolution
        self._sites: dict[int, list[Site]] = {}
        self._modelled: set[Term] = set()
        self._blocks: dict[tuple[Site, Site], Block] = {}

    @classmethod
    def read(cls, sets: list[list[Segment]], proof: dict[str, Any], scope: Scope) -> "Mesh":
        """The mesh that a certificate describes for these sets."""
        require(len(sets) <= MAX_SETS, "there are too many sets")
        degree = whole(proof["degree"], range(1, MAX_DEGREE + 1))
        accuracy = whole(proof["accuracy"], range(1, MAX_ACCURACY_BITS + 1))
        require(sum(len(inner) for _, inner in proof["divisions"]) < MAX_CELLS, "there are too many cells")
        partition = partition_of(tuple(map(tuple, sets)), *scope.grid(proof), scope)
        divisions = {}
        for part, inner in proof["divisions"]:
            fractions = [scope.constant(text) for text in inner]
            require(all(x.op == "number" for x in fractions), "a stretch must be divided at fractions")
            values = [x.value for x in fractions]
            require(all(x < y for x, y in itertools.pairwise([0, *values, 1])), "the cells are not in order")
            divisions[whole(part, range(len(partition.parts)))] = values
        return cls(partition, divisions, Resolution(degree, accuracy))

    def sites(self, part: int) -> list[Site]:
        """The end values of a part, and then its cells."""
        if part not in self._sites:
            is_point = self.partition.parts[part].is_point
            orders = range(1 if is_point else self.partition.kink(part).order)
            end_values = [self._end_value(part, order) for order in orders]
            self._sites[part] = end_values + ([] if is_point else self._cells(part))
        return self._sites[part]

    def _cells(self, stretch: int) -> list[Site]:
        (low, high, *_), (order, jump) = self.partition.parts[stretch], self.partition.kink(stretch)
        fractions, cells = [0, *self.divisions.get(stretch, []), 1], []
        for position, (start, stop) in enumerate(itertools.pairwise(fractions)):
            centre = low + (high - low) * number(mpq(start + stop) / 2)
            radius = (high - low) * number(mpq(stop - start) / 2)
            # In the variable z, the jump gains a factor of the radius for each derivative in it.
            scale = _scale(at(jump, centre, centre) * radius ** (2 * order - 1))
            cells.append(Site(stretch, position, order, centre, radius, scale))
        return cells

    def _end_value(self, part: int, order: int) -> Site:
        place, formula = self.partition.parts[part].low, self.partition.formulas(part, part).above
        variance = at(derivative(derivative(formula, S, order), T, order), place, place)
        return Site(part, -1, order, place, None, _scale(variance))

    def space(self, members: tuple[int, ...]) -> Space:
        """The coordinates of a set, less one for each relation.

        A relation that gives a coordinate removes it. Any other removes a polynomial from a stretch's last cell.
        """
        parts, found = self.partition.parts, _relations(self.partition, members)
        redundant, removed = set(), collections.Counter[Site]()
        for relation in found:
            given = relation.weights[0][0] if relation.weights else None
            if given and given.place is parts[given.part].low:
                redundant.add(self.sites(given.part)[given.order])
            else:
                stretch = given.part if given else max(x for x in members if not parts[x].is_point)
                removed[self.sites(stretch)[-1]] += 1
        sites = [site for part in members for site in self.sites(part) if site not in redundant]
        space = Space(sites, removed, found)
        require(
            len(space.coordinates(self.resolution.degree)) <= MAX_COORDINATES,
            "there are too many coordinates",
        )
        return space

    def local_formulas(self, target: Site, source: Site) -> list[Term]:
        """The scaled kernel between two sites: one formula, or those above and below a line that halves them."""
        formulas = self.partition.formulas(target.part, source.part)
        chosen = [formulas.above]
        if formulas.lag is not None:
            if target.part != source.part:
                self._require_smooth_across(target.part, source.part)
            if target.position > source.position:
                chosen = [formulas.below]
            elif target.position == source.position and target.radius:
                chosen = [formulas.above, formulas.below]
        local = [_local_formula(formula, target, source) for formula in chosen]
        if target.radius and source.radius:
            # For a stationary kernel many pairs of cells have the same formula, and share a model.
            self._modelled.update(local)
            if len(self._modelled) > MAX_MODELS:
                raise TooManyCells("the kernel needs too many cells")
        return local

    def _require_smooth_across(self, first: int, second: int) -> None:
        """The hypothesis of `halved_block`, for stretches a lag apart. On the diagonal, `kink` has proved it."""
        require(
            self.divisions.get(first, []) == self.divisions.get(second, []), "cells do not match across a lag"
        )
        formulas, partition = self.partition.formulas(first, second), self.partition
        for order in range(partition.kink(first).order + partition.kink(second).order - 1):
            smooth = vanishes_along(break_across(formulas, order), partition.parts[first])
            require(smooth, "the kernel is rougher at a lag than on the diagonal")

    def block(self, target: Site, source: Site) -> Block:
        """The covariances of the target's coordinates with the source's."""
        if (target, source) not in self._blocks:
            first, second = (target, source) if target.precedes(source) else (source, target)
            formulas, orders = self.local_formulas(first, second), (first.cell_order, second.cell_order)
            if len(formulas) == 1:
                both = plain_blocks(formulas[0], orders, self.resolution)
                self._blocks[first, second], self._blocks[second, first] = both
            else:
                above, below = self.local_formulas(target, source)
                orders = (target.order, source.order)
                self._blocks[target, source] = halved_block(
                    above, below, orders, self.resolution, target == source
                )
        return self._blocks[target, source]

    def image(self, variable: Variable, targets: list[Site]) -> Image:
        """The covariances of a variable with all the coordinates of the targets."""
        sizes = {source: norm_bound(column.entries()) for source, column in variable.items()}
        covariances, errors = {}, []
        for target in targets:
            total, error = flint.arb_poly(), flint.arb(0)
            for source, column in variable.items():
                block = self.block(target, source)
                total += flint.arb_poly((block.columns * column).entries())
                error += block.error * sizes[source]
            covariances[target] = total
            errors.append(error)
        return Image(covariances, norm_bound(errors))

    def matrix(self, space: Space, degree: int) -> flint.arb_mat:
        """The covariance matrix of a space's coordinates below this degree, for the models of the kernel."""
        spans = [(source, space.removed[source], source.width(degree)) for source in space.sites]
        rows = []
        for target in space.sites:
            tables = [(self.block(target, source).table, start, stop) for source, start, stop in spans]
            for k in space.degrees(target, degree):
                rows.append([entry for table, start, stop in tables for entry in table[k][start:stop]])
        return flint.arb_mat(rows)

    def variable(self, space: Space, weights: list[flint.arb]) -> Variable:
        """The variable with these weights on a space's coordinates."""
        degree = self.resolution.degree
        columns = {site: flint.arb_mat(site.width(degree), 1) for site in space.sites}
        for (site, k), weight in zip(space.coordinates(degree), weights, strict=True):
            columns[site][k, 0] = weight
        return columns


# A search tries several meshes on one partition.
partition_of = functools.lru_cache(maxsize=16)(Partition)
_relations = functools.lru_cache(maxsize=256)(relations)


def _scale(variance: Term) -> int:
    """An exponent e for which 4^e times the variance is near 1. Any other would be as correct, but less sharp."""
    ball = enclose(variance, {}, {})
    size = binary_size(ball) if ball > 0 and ball.is_finite() else 0
    require(abs(size) < MAX_NUMBER_BITS // 2, "a variance is too large or too small")
    return -(size // 2)


@functools.lru_cache(maxsize=16384)
def _local_formula(formula: Term, target: Site, source: Site) -> Term:
    formula, first = target.localised(formula, S)
    formula, second = source.localised(formula, T)
    return at(formula, first, second) * number(mpq(2) ** (target.scale + source.scale))
