"""What the search may suggest while a closed form is worked out, and how each suggestion is verified."""

from typing import Protocol

from workbench.checker.algebra.pieces import branch, vanishes
from workbench.checker.algebra.signs import Region
from workbench.checker.algebra.terms import Rejected, Term, cached, node, rebuild
from workbench.checker.rules.closed_forms.forms import Form

# Sizes count the nodes of a formula. A constant longer than the first is given a name; past the second, names are
# not replaced by their definitions.
_LONGEST_NAMELESS = 24
LONGEST_SPELLED_OUT = 3000


class Adviser(Protocol):
    """Nothing that an adviser says is trusted."""

    def antiderivatives(self, integrand: Term) -> list[Term]:
        """Candidates for an antiderivative in v."""

    def shorter_constant(self, constant: Term) -> Term:
        """Another way to write a coefficient, or the coefficient itself."""

    def shorter_formula(self, formula: Term, region: Region) -> Term:
        """Another way to write the formula of a region, or the formula itself."""


class Shortener:
    """Keeps coefficients short, so that a completion of many joins does not grow exponentially."""

    def __init__(self, adviser: Adviser, parameters: Region) -> None:
        self._adviser, self._parameters = adviser, parameters
        self._shortened: dict[Term, Term] = {}

    def __call__(self, form: Form) -> Form:
        shortened = {function: self.constant(coefficient) for function, coefficient in form.items()}
        return {function: c for function, c in shortened.items() if c.op != "number" or c.value}

    def constant(self, constant: Term) -> Term:
        """The same number, more briefly or under a name."""
        if constant.op in ("number", "named"):
            return constant
        if constant not in self._shortened:
            shorter = verified(self._adviser.shorter_constant(constant), constant, self._parameters)
            needs_name = (
                not shorter.symbols and shorter.op != "named" and spelled_size(shorter) > _LONGEST_NAMELESS
            )
            self._shortened[constant] = node("named", shorter) if needs_name else shorter
        return self._shortened[constant]


def verified(suggestion: Term, original: Term, region: Region) -> Term:
    """The suggestion if it is defined and equal to the original on the whole region; otherwise the original."""
    return suggestion if suggestion is original or are_equal(suggestion, original, region) else original


def are_equal(candidate: Term, original: Term, region: Region) -> bool:
    """Whether a formula is proved to be defined on the region, and equal there to one that is known to be."""
    if spelled_size(original) + spelled_size(candidate) > 2 * LONGEST_SPELLED_OUT:
        return False
    try:
        difference = branch(spelled_out(candidate), region) - branch(spelled_out(original), region)
        return vanishes(difference, region)
    except Rejected:
        return False


@cached
def spelled_size(term: Term) -> int:
    """The number of nodes that the formula has once every name is replaced by its definition."""
    return 1 + sum(map(spelled_size, term.args))


@cached
def spelled_out(term: Term) -> Term:
    if term.op == "named":
        return spelled_out(term.args[0])
    return rebuild(term, [spelled_out(part) for part in term.args]) if term.args else term
