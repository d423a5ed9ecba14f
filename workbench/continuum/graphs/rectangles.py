"""Is a union of rectangles a graph of a kernel? It is exactly when each of its minimal separators separates."""

from collections.abc import Iterator
from dataclasses import dataclass

from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.terms import Rejected
from workbench.checker.rules.graphs.rectangles import RectangleGraph
from workbench.continuum import proofs
from workbench.continuum.graphs.separators import failures
from workbench.continuum.limits import QUICK, Budget
from workbench.continuum.obstacles import Obstacle
from workbench.continuum.questions.question import Equation, Outcome, Question
from workbench.continuum.separation import prove_separation
from workbench.continuum.setting import Setting
from workbench.continuum.wording.sentences import Sentence, joined, say
from workbench.domains.covers import Span
from workbench.errors import InputError

MAX_RECTANGLES = 50
Sides = tuple[tuple[Span, Span], ...]


def equations_of(sides: Sides) -> tuple[Equation, ...]:
    """The separation equations that make up the graph, in the checker's order."""
    if len(sides) > MAX_RECTANGLES:
        raise InputError(f"there are {len(sides)} rectangles; the limit for a proof is {MAX_RECTANGLES}")
    scope = Scope.read("0", [])
    ends = {scope.constant(proofs.text(end)): end for pair in sides for side in pair for end in side}
    try:
        splits = RectangleGraph([proofs.intervals(pair) for pair in sides], scope).splits()
    except Rejected as rejection:
        raise InputError(f"cannot take this for a graph: {rejection}") from None
    return tuple(
        Equation(*(tuple(Span(ends[x.low], ends[x.high]) for x in times) for times in split))
        for split in splits
    )


@dataclass(frozen=True)
class UnionGraph(Question):
    sides: Sides
    equations: tuple[Equation, ...]
    name = "graph"
    theorem = say(
        "A set that separates two times holds a minimal one that does, and there are finitely many. So the union is a "
        "graph exactly if, across each of them, $K(s,t)$ equals $⟨s, t⟩_W$, the covariance of $X(t)$ with the best "
        "linear prediction of $X(s)$ from the separator $W$."
    )

    def claim(self, is_true: bool = True) -> Sentence:
        return say("The union of the rectangles is {}a graph of $K$", "" if is_true else "not ")

    def domain(self) -> Sentence:
        products = (say("${}$ by ${}$", *pair) for pair in self.sides)
        return say("Take the rectangles {}, and their mirror images.", joined(products, ", "))

    def fields(self) -> proofs.Json:
        return {"rectangles": [proofs.intervals(pair) for pair in self.sides]}

    def prove(self, budget: Budget) -> Outcome | Obstacle:
        separations = []
        for equation in self.equations:
            if isinstance(found := prove_separation(self.setting.problem, *equation, budget), Obstacle):
                return found
            separations.append(found)
        count = len({equation.given for equation in self.equations})
        return Outcome(
            {"separations": [separation.proof for separation in separations]},
            say("The separation equation holds across every minimal separator ({} in all).", count),
            tuple(predictor for separation in separations for predictor in separation.predictors),
        )

    def refutations(self, instance: Setting, budget: Budget) -> Iterator[Outcome]:
        for index, equation in self._unproved(instance, budget):
            for outcome in failures(instance, equation, budget):
                yield outcome._replace(proof={**outcome.proof, "split": index})

    def open_equation(self) -> Equation | None:
        return next((equation for _, equation in self._unproved(self.setting, QUICK)), None)

    def _unproved(self, instance: Setting, budget: Budget) -> Iterator[tuple[int, Equation]]:
        for index, equation in enumerate(self.equations):
            if isinstance(prove_separation(instance.problem, *equation, budget), Obstacle):
                yield index, equation
