"""The study in version1/, which release 0.1 began under Python 3.11 and stopped after two of its six runs."""

import numpy as np

STUDY = {
    "kernels": "triangle",
    "covers": "0:0.6, 0.4:1",
    "subjects": 40,
    "grid": 11,
    "replicates": 3,
    "methods": [{"name": "spectral", "method": "spectral", "ranks": 2}],
}


def scaled_identity(frame, grid, cover, scale=1.0):
    return scale * frame["value"].var() * np.diag([1.0 for _ in grid])
