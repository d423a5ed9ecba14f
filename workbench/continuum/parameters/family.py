"""What the search over parameters needs of a question."""

from collections.abc import Iterator
from typing import Any, ClassVar, Protocol

import sympy

from workbench.continuum.limits import Budget
from workbench.continuum.proofs import Json
from workbench.continuum.setting import Setting
from workbench.formulas.assumptions import Assumptions

Values = dict[sympy.Symbol, sympy.Expr]


class Family(Protocol):
    """A question whose kernel or sets have parameters. `questions.question.Question` explains each member."""

    name: ClassVar[str]

    @property
    def setting(self) -> Setting: ...

    def fields(self) -> Json: ...

    def prove(self, budget: Budget) -> Any: ...

    def refutations(self, instance: Setting, budget: Budget) -> Iterator[Any]: ...

    def open_equation(self) -> Any: ...

    def within(self, known: Assumptions, values: Values) -> "Family": ...
