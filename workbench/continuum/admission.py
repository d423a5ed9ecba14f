"""Is the formula a covariance where a question needs it to be? Every theorem that the workbench applies supposes so."""

import functools
from typing import NamedTuple

import sympy

from workbench.checker.rules.derived import is_covariance_on_each
from workbench.continuum import proofs
from workbench.continuum.limits import attempt
from workbench.continuum.obstacles import Obstacle, or_obstacle
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.proofs import Json
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.galerkin.coercivity import negative_variance_proof
from workbench.continuum.validity.search import NegativeVariance, covariance_proof, find_negative_variance
from workbench.deadline import Deadline
from workbench.domains.covers import union
from workbench.errors import InputError

ASSUMPTION = "K is a covariance where it is used"
NEGATIVE_INTEGRAL = "an integral of the process against a piecewise polynomial has a negative variance"


class Admission(NamedTuple):
    """The `proofs` that were found, and whether they cover every square. If not, `doubt` says what is known instead."""

    proofs: list[Json]
    is_proved: bool
    doubt: str = ""

    @property
    def assumed(self) -> tuple[str, ...]:
        return () if self.is_proved else (ASSUMPTION,)


def admitted(setting: Setting, deadline: Deadline) -> Admission:
    """`admit`, within half of the time that is left."""
    found = attempt(deadline.part(1 / 2), admit, setting)
    return Admission([], False, str(found)) if isinstance(found, Obstacle) else found


@functools.lru_cache(maxsize=256)
def admit(setting: Setting) -> Admission:
    """InputError if the formula is shown to be no covariance, or to be none for every set of parameters tried."""
    if not setting.squares:
        return Admission([], True)
    if whole := proof_on(
        setting, union([span for square in setting.squares for span in square], setting.known)
    ):
        return Admission([whole], True)
    _look_for_fault(setting, range(len(setting.squares)), thorough=False)
    found = [proof_on(setting, square) if len(setting.squares) > 1 else None for square in setting.squares]
    proved = [proof for proof in found if proof]
    if all(found):
        return Admission(proved, True)
    unproved = [index for index, proof in enumerate(found) if not proof]
    return Admission(proved, False, _look_for_fault(setting, unproved, thorough=True))


def proof_on(setting: Setting, times: Spans) -> Json | None:
    """A proof, which the checker has accepted, that the kernel is a covariance on the times."""
    if setting.derivation is not None:
        proof = or_obstacle(setting.derivation.covariance_proof, setting.problem, times)
        if isinstance(proof, dict) and _is_accepted(proof, setting, times):
            return proof
    proof = or_obstacle(covariance_proof, setting.problem, times)
    return None if isinstance(proof, Obstacle) else proof


def _is_accepted(proof: Json, setting: Setting, times: Spans) -> bool:
    listed = proofs.intervals(times)
    return (
        setting.problem.check(lambda scope: is_covariance_on_each([scope.intervals(listed)], [proof], scope))
        is True
    )


def negative_variance(instance: Setting, times: Spans, thorough: bool) -> NegativeVariance | None:
    """InputError if the kernel is undefined or asymmetric at a point that is tried."""
    if instance.kernel.has(sympy.zoo) or instance.kernel is sympy.nan:
        raise InputError(f"the kernel has no finite real value{for_values(instance)}")
    found = or_obstacle(find_negative_variance, instance.problem, times, thorough)
    return None if isinstance(found, Obstacle) else found


def negative_integral(instance: Setting, times: Spans) -> Json | None:
    """For a kernel with a kink, whose fault no few points show: a proof that an integral has a negative variance."""
    for span in (span for span in times if span.low != span.high):
        if isinstance(proof := or_obstacle(negative_variance_proof, instance.problem, span), dict):
            return {**proof, "on": proofs.ends(span)}
    return None


def for_values(instance: Setting) -> str:
    """As in " for a = 1, b = 2"; nothing if there are no parameters."""
    listed = ", ".join(f"{name} = {value}" for name, value in instance.values)
    return listed and f" for {listed}"


def _look_for_fault(setting: Setting, squares: range | list[int], thorough: bool) -> str:
    """The first fault found in an instance, or nothing. If every instance has one, that fault is raised."""
    faults, has_sound_instance = [], False
    for instance in setting.instances():
        try:
            for index in squares:
                _refuse_if_indefinite(instance, instance.squares[index], thorough and not has_sound_instance)
            has_sound_instance = True
        except InputError as fault:
            faults.append(fault)
        if has_sound_instance and (faults or not thorough):
            break
    if not has_sound_instance:
        raise faults[0]
    return str(faults[0]) if faults else ""


def _refuse_if_indefinite(instance: Setting, square: Spans, thorough: bool) -> None:
    where = ", ".join(map(str, square)) + for_values(instance)
    if (witness := negative_variance(instance, square, thorough)) is not None:
        details = {"points": witness.points, "vector": witness.vector, "value": witness.value}
        raise InputError(f"the formula is not a covariance on {where}: {witness}", details)
    if thorough and (proof := negative_integral(instance, square)):
        raise InputError(f"the formula is not a covariance on {where}: {NEGATIVE_INTEGRAL}", proof)
