"""Formulas of the form M·S + R, where the shape S is a covariance built around one function call or power."""

from collections.abc import Iterator

import sympy

from workbench.continuum.proofs import Json
from workbench.continuum.validity.forms import joint_parts
from workbench.continuum.validity.prover import Prover
from workbench.continuum.validity.steps import product_of, sum_of
from workbench.continuum.validity.strategies.classical import Shape, classical_shapes
from workbench.continuum.validity.strategies.compositions import composed_shapes
from workbench.formulas.algebra import tidy


def around_a_node(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    for node in joint_parts(formula):
        if node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer and node.exp > 0):
            continue
        if _linear_parts(formula, node) is None:
            continue
        for shapes in (classical_shapes, composed_shapes):
            for shape in shapes(prover, node, formula):
                yield from _peeled(prover, formula, node, shape)


def _linear_parts(formula: sympy.Expr, node: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr] | None:
    """a and b, if the formula is a·node + b."""
    if formula == node:
        return sympy.S.One, sympy.S.Zero
    if not formula.has(node):
        return sympy.S.Zero, formula
    if not (formula.is_Add or formula.is_Mul):
        return None
    parts = [_linear_parts(argument, node) for argument in formula.args]
    linear = [part for part in parts if part is not None]
    if len(linear) < len(parts):
        return None
    if formula.is_Add:
        return sympy.Add(*(a for a, _ in linear)), sympy.Add(*(b for _, b in linear))
    varying = [part for part in linear if part[0] != 0]
    others = sympy.Mul(*(b for a, b in linear if a == 0))
    return (others * varying[0][0], others * varying[0][1]) if len(varying) == 1 else None


def _peeled(prover: Prover, formula: sympy.Expr, node: sympy.Expr, shape: Shape) -> Iterator[Json]:
    """Choose M so that the node cancels from the remainder R. Both must be covariances."""
    whole, part = _linear_parts(formula, node), _linear_parts(prover.split_roots(shape.formula), node)
    if whole is None or part is None or part[0] == 0:
        return
    trial = prover.trial
    multiplier = trial.simplified(whole[0] / part[0])
    remainder = trial.simplified(whole[1] - multiplier * part[1])
    if not (trial.may_be_covariance(multiplier) and trial.may_be_covariance(remainder)):
        return
    if part[1] != 0:
        remainder = min(remainder, sympy.expand_mul(remainder), tidy(remainder), key=sympy.count_ops)
    if (core := shape.step()) and (factor := prover.covariance(multiplier)):
        if remainder == 0:
            yield product_of(factor, core)
        elif rest := prover.covariance(remainder):
            yield sum_of(product_of(factor, core), rest)
