"""Newton's equations on a face of the semidefinite cone, at whatever precision the entries call for.

The matrix is M of `faces`, scaled by powers of two to a diagonal of about 1. Its holes are an affine function of
the unknowns. Small problems are solved in Arb, since exact entries may leave a sliver of completions far thinner
than floats resolve. Larger ones are solved in floating point, which serves only if M is clearly definite.
"""

from fractions import Fraction
from functools import partial as bind

import numpy as np
from flint import arb, fmpq

from workbench.arithmetic.ball import Ball
from workbench.arithmetic.floating import Floating
from workbench.arithmetic.protocol import Arithmetic, Matrix, mapped
from workbench.arithmetic.rational import Rational
from workbench.matrices.maxdet.central_path import NoCompletion, Stretches
from workbench.matrices.maxdet.dense import LEAST_FLOAT_SHIFT, hessian
from workbench.matrices.maxdet.faces import CONSTANT, Face, Form, Unsettled

MAX_PRECISE_HOLES = 120
MAX_FACE_HOLES = 2_000
MAX_FACE_WORK = 100_000_000  # in products of 640 bits; about half a minute

_SPARE_DECADES = 10  # of precision, for a range, which goes closer to a singular matrix than the maximiser
_LARGEST_SCALED_ENTRY = 4
_BITS_PER_DECADE = 16  # the Hessian squares the condition, and elimination widens the balls


def as_fraction(number: arb) -> Fraction:
    mantissa, exponent = number.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


class Budget:
    """The work that is left for Newton's method in Arb. It is counted, so that a refusal does not depend on timing."""

    def __init__(self, share: float = 1.0) -> None:
        self.left = share * MAX_FACE_WORK

    def spend(self, holes: int, rows: int, bits: int) -> None:
        self.left -= (holes**3 + 10 * rows**3 + 3000) * (bits / 640) ** 1.3  # fitted to timings
        if self.left < 0:
            raise Unsettled("high precision would take too long")


class FaceProblem:
    """A problem whose shift is followed down to 10^-`decades`. To be used at the working precision `bits`."""

    def __init__(self, face: Face, decades: int, budget: Budget) -> None:
        self.budget = budget
        self.face, on_basis = face, face.partial.on_rows(face.basis)
        self.holes = np.nonzero(np.triu(~on_basis.known))
        if len(self.holes[0]) > MAX_FACE_HOLES:
            raise Unsettled(f"more than {MAX_FACE_HOLES} entries are left unknown")
        self.is_precise = len(self.holes[0]) <= MAX_PRECISE_HOLES
        self.arithmetic: Arithmetic = Ball() if self.is_precise else Floating()
        variances = on_basis.values.diagonal()
        self.units = np.array([fmpq(2) ** ((x.p.bit_length() - x.q.bit_length()) // 2) for x in variances])
        scale = np.outer(self.units, self.units)
        forms = [face.entry(a, b) for a, b in zip(*(face.basis[k].tolist() for k in self.holes), strict=True)]
        self.free = sorted(set().union(*forms) - {CONSTANT})
        unit_of = dict(zip(face.basis.tolist(), self.units, strict=True))
        self.free_units = np.array(
            [unit_of[hole // face.size] * unit_of[hole % face.size] for hole in self.free]
        )
        # The scaled M is `constant`, plus `slopes` · unknowns at the holes.
        self.constant = np.where(on_basis.known, on_basis.values, np.array(fmpq(0)))
        self.constant[self.holes] = self.constant.T[self.holes] = [
            form.get(CONSTANT, fmpq(0)) for form in forms
        ]
        self.constant /= scale
        self.slopes = np.array([self.gradient(form) for form in forms]).reshape(len(forms), len(self.free))
        self.slopes = self.slopes / scale[self.holes][:, None]
        self.least_shift = 10.0**-decades if self.is_precise else LEAST_FLOAT_SHIFT
        self.bits = _BITS_PER_DECADE * (decades + _SPARE_DECADES) + 4 * len(face.basis)
        self.zeros = self.arithmetic.zeros(len(self.free))
        self._slopes: Matrix | None = None

    def gradient(self, form: Form) -> Matrix:
        """The exact coefficients of the unknowns in a form."""
        return np.array([form.get(hole, fmpq(0)) for hole in self.free], dtype=object) * self.free_units

    def onto_holes(self, step: Matrix) -> Matrix:
        """The symmetric change to the scaled M that a step makes."""
        change = self.arithmetic.zeros(*self.constant.shape)
        at_holes = self.arithmetic.multiply(self.working_slopes(), step[:, None])[:, 0]
        change[self.holes] = change.T[self.holes] = at_holes
        return change

    def working_slopes(self) -> Matrix:
        if self._slopes is None:
            self._slopes = self.arithmetic.numbers(self.slopes)
        return self._slopes

    def scaled_matrix(self, unknowns: Matrix) -> Matrix:
        return self.arithmetic.numbers(self.constant) + self.onto_holes(unknowns)

    def least_eigenvalue(self, unknowns: Matrix) -> float:
        return float(np.linalg.eigvalsh(self.scaled_matrix(unknowns).astype(float))[0])

    def newton(self, unknowns: Matrix, shift: float) -> "FaceNewton":
        if self.is_precise:
            self.budget.spend(len(self.holes[0]), len(self.constant), self.bits)
            unknowns = mapped(arb.mid, unknowns)
        return FaceNewton(self, self.scaled_matrix(unknowns) + shift * np.eye(len(self.constant)))

    def require_possible(self, newton: "FaceNewton", step: Matrix) -> None:
        times, inverse = self.arithmetic.multiply, newton.inverse
        proof = inverse - times(inverse, times(self.onto_holes(step), inverse))
        value = (proof * self.arithmetic.numbers(self.constant)).sum()
        # The proof should not depend on the unknowns. What rounding leaves of that is counted against it.
        doubt = 2 * _LARGEST_SCALED_ENTRY * np.abs(newton.along_face(proof)).sum()
        if self.is_precise and value + doubt < 0:
            raise NoCompletion((proof / proof.trace()).astype(float), float(value / proof.trace()))

    def exact_matrix(self, unknowns: Matrix) -> Matrix:
        """M itself, in fractions, at exactly these unknowns."""
        fraction = as_fraction if self.is_precise else Fraction
        point = np.array([fmpq(*fraction(x).as_integer_ratio()) for x in unknowns], dtype=object)
        scaled = self.constant.copy()
        if len(point):
            scaled[self.holes] += Rational().multiply(self.slopes, point[:, None])[:, 0]
            scaled.T[self.holes] = scaled[self.holes]
        return scaled * np.outer(self.units, self.units)


class FaceNewton:
    """The equations of `dense` for the holes, restricted to the directions of the face."""

    def __init__(self, problem: FaceProblem, matrix: Matrix) -> None:
        self.problem, self.times = problem, problem.arithmetic.multiply
        with np.errstate(all="ignore"):
            self.whitener = _checked(bind(problem.arithmetic.whitener, matrix))
        self.inverse = self.times(self.whitener.T, self.whitener)
        self.slopes = problem.working_slopes()
        self.system = hessian(self.inverse, problem.holes)
        if len(problem.free) < len(self.system):  # otherwise the unknowns are the holes themselves
            self.system = self.times(self.slopes.T, self.times(self.system, self.slopes))

    def centring(self, pull: Matrix | None = None) -> Matrix:
        """The step for the log-determinant, plus `pull` · unknowns if that is given."""
        gradient = self.along_face(self.inverse)
        return self._solve(gradient if pull is None else gradient + pull / 2)

    def lowering(self) -> Matrix:
        return self._solve(self.along_face(self.times(self.inverse, self.inverse)))

    def stretches(self, step: Matrix, fall: float = 0.0) -> Stretches:
        change = self.problem.onto_holes(step) - fall * np.eye(len(self.inverse))
        whitened = self.times(self.whitener, self.times(change, self.whitener.T))
        return Stretches(np.linalg.eigvalsh(whitened.astype(float)))

    def along_face(self, matrix: Matrix) -> Matrix:
        """Half the derivatives of Σ matrix · M in the unknowns."""
        return self.times(self.slopes.T, matrix[self.problem.holes][:, None])[:, 0]

    def _solve(self, target: Matrix) -> Matrix:
        return _checked(bind(self.problem.arithmetic.solve, self.system, target[:, None]))[:, 0]


def _checked(compute: bind[Matrix]) -> Matrix:
    """The result, without the radii of any balls. A failure in either arithmetic raises `LinAlgError`."""
    try:
        result = compute()
    except ZeroDivisionError as error:
        raise np.linalg.LinAlgError(error) from error
    if result.dtype == object and all(ball.is_finite() for ball in result.flat):
        return mapped(arb.mid, result)
    if result.dtype == object or not np.isfinite(result).all():
        raise np.linalg.LinAlgError("the matrix is not definite")
    return result
