"""Every proof for a random formula against its Gram matrix, and no search that ends in an error."""

import random

import pytest

from tests.validity.known_kernels import cases
from tests.validity.searching import in_mpmath, is_semidefinite, posed, proof_of, scattered, witness_of
from workbench.errors import InputError

NUMBERS = ("1/3", "1/2", "1", "3/2", "2", "5/2", "3", "(-1/2)", "(-1)")
POWERS = ("1/2", "1", "3/2", "2", "5/2")
CLOCKS = (
    "X",
    "X",
    "X",
    "X^2",
    "2*X+1",
    "exp(X)",
    "sin(4*X)",
    "abs(X-1/2)",
    "max(0,X-1/3)",
    "floor(2*X)",
    "1/(X+2)",
)
ATOMS = (
    "{a}", "F*G", "min(F,G)", "max(F,G)", "exp(-{a}*D^({p}))", "(1+D^({p}))^(-{a})", "cos({a}*(F-G))", "1-{a}*D",
    "abs(F)^({p})+abs(G)^({p})-D^({p})", "(1+{a}*D)*exp(-{b}*D)", "(1+{a}*D^2)*exp(-{b}*D^2)", "sinc({a}*(F-G))",
    "max(0,1-{a}*D)^({p})", "exp(-D)*(cos({a}*D)+{b}*sin({a}*D))", "1/({a}+F+G)", "min(F,G)-{a}*F*G",
    "Piecewise((1,(s>=1/4)&(t>=1/4)),(0,True))", "Piecewise(({a},Eq(s,t)),(0,True))",
    "Heaviside(s-1/2)*Heaviside(t-1/2)",
    "1/(cosh(F-G)+{a})", "hyp1f1({p},2,-D^2)", "exp(-D^2)+{a}*exp(-(F+G)^2)", "log(({a}+F+G)/(1+D))",
)  # fmt: skip
JOINS = ("({0})+({1})", "({0})*({1})", "({0})-({1})/4", "exp({0})", "({0})^2", "1/(4-({0}))", "sinh({0})")


def random_formula(draws, depth):
    if depth:
        return draws.choice(JOINS).format(*(random_formula(draws, draws.randrange(depth)) for _ in range(2)))
    clock = f"({draws.choice(CLOCKS)})"
    atom = draws.choice(ATOMS).format(
        a=draws.choice(NUMBERS), b=draws.choice(NUMBERS), p=draws.choice(POWERS)
    )
    return (
        atom.replace("D", "abs(F-G)")
        .replace("F", clock.replace("X", "s"))
        .replace("G", clock.replace("X", "t"))
    )


def outcome(seed):
    draws = random.Random(seed)
    (case,) = cases(
        f"{random_formula(draws, draws.randrange(3))}; {draws.choice(['0:1', '0:1', '1:2', '-1:1'])}"
    )
    try:
        problem, (span,) = posed(case)
    except InputError:
        return "undefined", case
    if proof_of(case) is not None:
        assert is_semidefinite(in_mpmath(problem.kernel), scattered(*span)), case
        return "proved", case
    try:
        return ("refuted" if witness_of(case) else "undecided"), case
    except InputError:
        return "undefined", case


@pytest.mark.parametrize("first", [40, 80])
def test_a_random_formula_that_is_proved_has_a_semidefinite_matrix(first):
    outcomes = [outcome(seed)[0] for seed in range(first, first + 20)]
    assert outcomes.count("proved") >= 4 and outcomes.count("refuted") >= 2
