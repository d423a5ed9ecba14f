"""Junction trees, against completions of matrices and against networkx."""

import copy
import itertools
import json
import random

import networkx as nx
import numpy as np
import pytest
import sympy

import workbench as wb

BASELINE, LAST_VISIT = "0:3/5; 0, 2/5:1", "3/5:1; 0:2/5, 1; 1/5:4/5, 1"
STAR = "1/4:3/4; 0:1/4, 1/2; 1/2, 3/4:1; 1/3, 3/2:2"


def on_a_grid(formula, cliques, steps):
    """The completion of the matrix on the multiples of 1/steps, and those times."""
    times = [sympy.Rational(k, steps) for k in range(2 * steps + 1)]
    tree = wb.cover(cliques)
    times = [time for time in times if any(tree.holds(q, time) for q in range(len(tree)))]
    mask = wb.domains.pattern(cliques, grid=times)
    times = np.array(times, dtype=float)
    return wb.complete(np.where(mask, wb.kernel(formula).float_matrix(times), np.nan)), times


@pytest.mark.parametrize("cliques", [BASELINE, LAST_VISIT, STAR])
@pytest.mark.parametrize(
    ("formula", "tolerance"),
    [("min(s,t) + s*t + 1", 1e-10), ("max(0, 1 - 2*abs(s-t))", 1e-10), ("exp(-abs(s-t)) + 1", 1e-5)],
)
def test_closed_forms_agree_with_the_completion_of_a_matrix(formula, tolerance, cliques):
    expected, times = on_a_grid(formula, cliques, 60)
    assert np.abs(wb.complete(formula, cliques).float_matrix(times) - expected).max() < tolerance


def test_any_order_of_the_joins_gives_the_same_completion():
    times = np.linspace(0, 1, 13)
    first, *others = (
        wb.complete("2 - abs(s-t) + s*t", STAR, order=order).float_matrix(times)
        for order in itertools.permutations(range(3))
    )
    assert all(np.allclose(first, other, atol=1e-12) for other in others)


def test_guaranteed_digits_along_a_chain_of_separators():
    completion = wb.complete("1/(1 + abs(s-t))", LAST_VISIT)
    coarse, fine = (on_a_grid("1/(1 + abs(s-t))", LAST_VISIT, n)[0][n // 10, 9 * n // 10] for n in (100, 200))
    assert float(completion.evalf("1/10", "9/10", digits=12)) == pytest.approx(
        (4 * fine - coarse) / 3, abs=1e-9
    )
    assert float(completion.approximate("9/10", "1/10")) == pytest.approx(fine, abs=1e-6)


@pytest.mark.parametrize(
    ("formula", "cliques", "canonical", "unique"),
    [
        ("1 - abs(s-t)", BASELINE, "proved", "refuted"),
        ("exp(-abs(s-t)) + 1", BASELINE, "refuted", "refuted"),
        ("exp(-(s-t)^2)", LAST_VISIT, "proved", "proved"),
        ("cos(s-t)", "0:1/2; 0, 1/2:1", "proved", "proved"),
        ("cos(s-t)", STAR, "refuted", "refuted"),
        # Two leaves keep a variance, and the clique between them does not.
        (
            "max(0, abs(s-1/2) - 1/4)*max(0, abs(t-1/2) - 1/4)",
            "0:1/4, 1/2; 1/4:3/4; 1/2, 3/4:1",
            "refuted",
            "refuted",
        ),
    ],
)
def test_verdicts(formula, cliques, canonical, unique):
    for ask, status in ((wb.is_canonical, canonical), (wb.is_unique, unique)):
        verdict = ask(formula, cliques)
        assert verdict.status == status and wb.recheck(verdict.certificate or verdict.refutation).valid


def test_edited_certificates_are_rejected():
    proof = wb.is_canonical("1 - abs(s-t)", BASELINE).certificate
    without_baseline = [[["0", "3/5"]], [["2/5", "1"]]]
    cycle = [[["0", "1/2"]], [["1/2", "1"]], [["0", "0"], ["1", "1"]]]
    assert not wb.recheck({**proof, "cover": without_baseline}).valid
    assert "outside any one" in wb.recheck({**proof, "cover": cycle}).failure
    refutation = copy.deepcopy(wb.is_unique("1 - abs(s-t)", BASELINE).refutation)
    witnesses = refutation["claims"][0]["proof"]
    witnesses["left"] = {**witnesses["right"], "is_later": True}
    assert "wrong order" in wb.recheck(refutation).failure


def test_cliques_may_be_listed_in_any_way():
    tree = wb.cover(BASELINE)
    assert wb.cover("2/5:1, 0; 1/5:1/2; 0:3/5") == wb.cover([[(0, 0.6)], [0, (0.4, 1)]]) == tree
    assert wb.cover(["0:3/5", "0, 2/5:1"]) == wb.cover("0:3/5; 2/5:1; 0, 3/5:1") == wb.cover(tree) == tree
    assert wb.cover("2/5:1; 0:1/5, 1/5:3/5") == wb.cover("0:3/5, 2/5:1")
    assert wb.cover("0:1/4, 1/2:1; 0:1/2; 1/4:1") == wb.cover("0:1")


def test_random_patterns_agree_with_networkx():
    chance, halves = random.Random(0), [sympy.Rational(k, 2) for k in range(15)]
    for _ in range(150):
        starts = (
            [chance.randrange(7) for _ in range(chance.randint(1, 2))] for _ in range(chance.randint(2, 5))
        )
        cliques = [[(low, low + chance.randint(0, 1)) for low in lows] for lows in starts]
        graph = nx.compose_all(
            nx.complete_graph([x for x in halves if any(low <= x <= high for low, high in clique)])
            for clique in cliques
        )
        if nx.is_chordal(graph):
            tree = wb.cover(cliques)
            found = {frozenset(x for x in halves if tree.holds(q, x)) for q in range(len(tree))}
            assert found == set(map(frozenset, nx.find_cliques(graph)))
        else:
            with pytest.raises(wb.InputError, match="not chordal") as refusal:
                wb.cover(cliques)
            cycle = refusal.value.witness["cycle"]
            assert nx.is_isomorphic(graph.subgraph(cycle), nx.cycle_graph(max(len(cycle), 4)))


def test_bad_input():
    with pytest.raises(wb.InputError, match="clique 2 has no times"):
        wb.cover("0:1;")
    with pytest.raises(wb.InputError, match="cover by intervals"):
        wb.complete(["min(s,t)", "min(s,t)"], BASELINE)


def test_the_command(run):
    answer = json.loads(run("verify", "triangle", "--cover", BASELINE, "--json", "--plot", "k.png").stdout)
    assert answer["cover"] == [[["0", "3/5"]], [["0", "0"], ["2/5", "1"]]]
    assert answer["canonical"]["status"] == "proved"
