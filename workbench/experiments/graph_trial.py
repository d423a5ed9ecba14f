"""A run of a graph study: whole curves in, right and wrong edges out."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.estimation import simulate
from workbench.experiments.schema import GraphStudy
from workbench.experiments.trials import Estimators, Levels, Trial, parsed_kernel, square_result, under_key
from workbench.experiments.true_graph import midpoints, true_graph
from workbench.recovery import recover_graph
from workbench.recovery.partition import MAX_CELLS


@dataclass(frozen=True)
class GraphTrial(Trial):
    """Simulate whole curves, estimate their graph, and compare it with `true_graph`."""

    study: GraphStudy
    estimators: Estimators

    measures = ("f1", "false_edges", "missed_edges", "wrong_pairs")
    errors = ("wrong_pairs",)

    def factors(self) -> dict[str, list[Any]]:
        return {
            "kernel": self.study.kernels,
            "cells": self.study.cells,
            "noise": self.study.noise,
            "subjects": self.study.subjects,
            "method": [method.name for method in self.study.methods] + list(self.estimators),
        }

    def check(self) -> None:
        if max(self.study.cells) > min(self.study.grid, MAX_CELLS):
            raise InputError(
                f"cells: at most {MAX_CELLS}, and no more than the {self.study.grid} points of grid"
            )
        for index, kernel in enumerate(self.study.kernels):
            with under_key(f"kernels[{index}]"):
                for cells in self.study.cells:
                    _true_graph(kernel, self.study.grid, cells)

    def measure(self, levels: Levels, seed: int) -> dict[str, float]:
        size, cells = self.study.grid, levels["cells"]
        covariance = _covariance(levels["kernel"], size)
        # A window twice as long as the domain shows each subject at every point.
        frame = simulate(
            covariance, levels["subjects"], window=2, grid=midpoints(size), noise=levels["noise"], seed=seed
        )
        curves = frame["value"].to_numpy(copy=True).reshape(-1, size)
        if levels["method"] in self.estimators:
            answer = self.estimators[levels["method"]](curves, cells)
        else:
            method = next(method for method in self.study.methods if method.name == levels["method"])
            answer = recover_graph(curves, cells, ridge=method.ridge, threshold=method.threshold)
            if method.method != answer.method:
                # The published estimator was asked for with no ridge, so it takes the cross-validated one.
                answer = recover_graph(curves, cells, ridge=answer.ridge)
        upper = np.triu_indices(cells, 1)
        found = square_result(getattr(answer, "adjacency", answer), cells)[upper] != 0
        truth = _true_graph(levels["kernel"], size, cells)[upper]
        false = int(np.sum(found & ~truth))
        missed = int(np.sum(truth & ~found))
        right = int(np.sum(found & truth))
        f1 = 2 * right / (2 * right + false + missed) if false + missed else 1.0
        return {"f1": f1, "false_edges": false, "missed_edges": missed, "wrong_pairs": false + missed}


@lru_cache(maxsize=4)
def _covariance(kernel: str, size: int) -> np.ndarray:
    return parsed_kernel(kernel).float_matrix(midpoints(size))


@lru_cache(maxsize=64)
def _true_graph(kernel: str, size: int, cells: int) -> np.ndarray:
    return true_graph(parsed_kernel(kernel).float_matrix, size, cells)
