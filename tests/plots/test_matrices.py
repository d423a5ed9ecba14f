import networkx as nx
import numpy as np
import pytest

import workbench as wb
from tests.matrices.cases import band_mask
from workbench.plots import graphs, matrices


def test_the_outline_follows_the_mask():
    figure = matrices.completion(np.eye(3), band_mask(3, 0), labels=["a", "$b", "c"])
    mesh, outline = figure.axes[0].collections
    assert (mesh.get_array() == np.eye(3)).all() and len(outline.get_segments()) == 12
    figure.draw_without_rendering()


def test_the_path_is_drawn_from_end_to_end():
    axes = graphs.separation(nx.cycle_graph(6), [1], 0, 2).axes[0]
    (path,) = (each for each in axes.collections if each.get_label() == "a path that avoids W")
    assert {tuple(sorted(arc[[0, -1], 0].round())) for arc in path.get_segments()} == {
        (0, 5),
        (4, 5),
        (3, 4),
        (2, 3),
    }
    assert graphs.separation(band_mask(5, 1), [2], 0, 4).axes[0].get_title() == "W separates 0 from 4"


def test_mismatched_shapes_are_refused():
    with pytest.raises(wb.InputError):
        matrices.completion(np.eye(3), np.eye(2))
