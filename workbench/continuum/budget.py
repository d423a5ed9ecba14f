"""Running a search at its precision and within its time, so that it ends in an answer or in NoClosedForm."""

from collections.abc import Callable
from typing import TypeVar

from sympy.polys.polyerrors import BasePolynomialError

from workbench.arithmetic.precision import working_precision
from workbench.continuum.piecewise.cells import SEARCH_BITS, NoClosedForm
from workbench.deadline import within

TIME_LIMIT = 20.0
Result = TypeVar("Result")


def searching(seconds: float, work: Callable[[], Result]) -> Result:
    with working_precision(SEARCH_BITS):
        try:
            return within(seconds, work)
        except NoClosedForm:
            raise
        except TimeoutError as error:
            raise NoClosedForm(str(error)) from None
        except (ArithmeticError, RecursionError, NotImplementedError, BasePolynomialError) as error:
            raise NoClosedForm(
                f"the formulas were too large or unusual to handle ({type(error).__name__})"
            ) from None
