"""Whatever a file holds, the checker answers with a report or an InputError, and in time."""

import copy
import json
import random
import subprocess
import sys

import pytest

import workbench as wb
from tests.checker import written
from workbench.checker import recheck

_ODD = [None, True, 0, -1, 1, 2, 10**30, 1.5, float("nan"), [], {}, [[]], ["0", "1"], [["1", "0"]], {"a": 1}]
_TEXTS = [
    "",
    "0",
    "1/2",
    "-1",
    "s",
    "t",
    "_v",
    "θ",
    "1/0",
    "log(0)",
    "sqrt(-1)",
    "0^0",
    "0^s",
    "max()",
    "root()",
]
_TEXTS += [
    "Piecewise()",
    "Piecewise(1)",
    "sign(s)",
    "gamma(0)",
    "root(5, 1, 0)",
    "2^(1/10^30) - 1",
    "\ud800",
    "\0",
]
_TEXTS += ["(" * 300 + "1" + ")" * 300, "-" * 5000 + "1", "9" * 5000, "exp(exp(exp(99)))", "__import__('os')"]


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def mutated(certificate, chance):
    certificate = copy.deepcopy(certificate)
    found = list(places(certificate))
    (parent, key), (other, other_key) = chance.choice(found), chance.choice(found)
    old, text = parent[key], chance.choice(_TEXTS)
    options = [chance.choice(_ODD), text, copy.deepcopy(other[other_key])]
    if isinstance(old, str):
        options += [f"{old} + {text}", f"({old})^({text})", old[: chance.randrange(len(old) + 1)]]
    if chance.random() < 0.1:
        del parent[key]
    else:
        parent[key] = chance.choice(options)
    return json.loads(json.dumps(certificate))


@pytest.mark.parametrize(
    ("question", "kernel", "assume"),
    [
        ("is_canonical", "exp(-θ*abs(s-t))", "θ > 0"),
        ("is_canonical", "min(s,t) + θ*s^2*t^2", "θ > 0"),
        ("is_canonical", "integrated_brownian", None),
        ("is_unique", "exp(-(s-t)^2)", None),
        ("is_unique", "max(0, 1 - 2*abs(s-t))", None),
    ],
)
def test_mutated_certificates_get_an_answer(question, kernel, assume):
    verdict, chance = getattr(wb, question)(kernel, "0:3/5, 2/5:1", assume), random.Random(0)
    rejected = 0
    for _ in range(300):
        try:
            report = recheck(mutated(verdict.certificate or verdict.refutation, chance), time_limit=10)
        except wb.InputError:
            continue
        assert report.valid or (report.failure.isprintable() and "did not finish" not in report.failure)
        rejected += not report.valid
    assert rejected > 200


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        ("((9^1000)^50)^1000", "a number is too large"),
        ("s^1001", "an exponent is too large"),
        ("root(0, 1, " + "0, " * 3000 + "-2)", "degree is too high"),
        ("s + " * 300_000 + "s", "longer than the limit"),
        ("2^(1/10^30) - 3^(1/10^30)", "is not proved"),
    ],
    ids=lambda text: text[:20],
)
def test_huge_formulas_are_refused(kernel, cause):
    assert cause in recheck(written.no_variance(kernel)).failure


def test_a_long_check_stops_at_its_limit():
    names = [written.parameter(name) for name in "abcd"]
    report = recheck(written.no_variance("(a + b + c + d + 1)^900", parameters=names), time_limit=0.2)
    assert "did not finish" in report.failure


@pytest.mark.parametrize("content", [[], {}, {**written.no_variance("0"), "version": 3}])
def test_other_files_are_bad_input(content):
    with pytest.raises(wb.InputError, match="certificate"):
        recheck(content)


def test_the_checker_loads_neither_sympy_nor_the_search():
    script = "import sys; from workbench.checker import recheck; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "workbench.checker.algebra.zeros" in loaded
    assert not {"sympy", "workbench.continuum", "workbench.formulas"} & set(loaded)
