"""Sparse formats, masked arrays and data frames are read as they were meant, or refused."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import workbench as wb
from tests.matrices.cases import band_mask, hidden
from workbench.matrices import AccuracyWarning, factor_completion, is_canonical

pytestmark = pytest.mark.filterwarnings("error")
MARKOV = 0.4 ** np.abs(np.subtract.outer(np.arange(6), np.arange(6)))
BAND = sparse.csr_array(MARKOV * band_mask(6, 1))
NAMES = list("abcdef")
READERS = [wb.complete_matrix, lambda partial: factor_completion(partial)[:, :]]


@pytest.mark.parametrize("complete", READERS)
@pytest.mark.parametrize("kind", ["csr", "csc", "coo", "dia", "lil", "dok"])
def test_sparse_formats(kind, complete):
    np.testing.assert_allclose(complete(BAND.asformat(kind)), MARKOV)


@pytest.mark.parametrize("complete", READERS)
@pytest.mark.parametrize("blocksize", [(2, 2), (3, 3), (2, 3)])
def test_the_padding_of_blocks_is_unknown(blocksize, complete):
    with pytest.warns(AccuracyWarning, match="padding"):
        np.testing.assert_allclose(complete(BAND.tobsr(blocksize)), MARKOV)


def test_zeros_that_may_be_padding_are_never_read_in_silence():
    with pytest.raises(wb.InputError, match="known 0 or the padding"):
        wb.complete_matrix(sparse.bsr_array(MARKOV * ~np.eye(6, k=1, dtype=bool), blocksize=(2, 2)))
    serrated = band_mask(6, 1)
    serrated[:3, :3] = True
    with pytest.warns(AccuracyWarning, match="padding of the DIA format"):
        wb.complete_matrix(sparse.dia_array(MARKOV * serrated))


def test_masks_survive_in_lists():
    masked = np.ma.array(np.where(band_mask(6, 1), MARKOV, 0), mask=~band_mask(6, 1))
    for partial in (masked, list(masked), [list(row) for row in masked]):
        np.testing.assert_allclose(wb.complete_matrix(partial), MARKOV)


def test_a_frame_is_read_by_its_labels():
    frame = pd.DataFrame(hidden(MARKOV, np.tril(band_mask(6, 1))), NAMES, NAMES)
    for partial in (frame[NAMES[::-1]], frame.astype("Float64"), frame.astype(object).fillna("N/A")):
        np.testing.assert_allclose(wb.complete_matrix(partial).astype(float), MARKOV)
    with pytest.raises(wb.InputError, match="same variables"):
        wb.complete_matrix(pd.DataFrame(np.eye(3), list("bcd"), list("abc")))


def test_a_pattern_is_matched_to_a_frame_by_its_labels():
    frame, graph = pd.DataFrame(MARKOV, NAMES, NAMES), nx.Graph(["cd", "ab", "ef", "bc", "de"])
    assert is_canonical(frame, graph) and is_canonical(frame, nx.to_pandas_adjacency(graph))
