"""The parametric models of the default method, their prior odds, and the names by which users choose them."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats
from workbench.estimation.likelihood import shapes, tuning
from workbench.estimation.likelihood.models import Model

PILOT = Model((shapes.MATERN32,))
EVEN_PILOT = Model((shapes.MATERN32,), warped=False)
LINES = Model((shapes.LINES,))
PLAIN = [
    Model(terms)
    for terms in (
        (shapes.EXPONENTIAL,),
        (shapes.MATERN52,),
        (shapes.GAUSSIAN,),
        (shapes.POWERED,),
        (shapes.RATIONAL,),
        (shapes.BROWNIAN,),
        (shapes.BRIDGE,),
        (shapes.FRACTIONAL,),
        (shapes.INTEGRATED,),
        (shapes.BROWNIAN, shapes.CONSTANT),
        (shapes.EXPONENTIAL, shapes.CONSTANT),
        (shapes.MATERN32, shapes.CONSTANT),
        (shapes.GAUSSIAN, shapes.CONSTANT),
        (shapes.MATERN52, shapes.EXPONENTIAL),
    )
] + [LINES]
# A quick part and a slow one. Without these, a correlation that levels off is taken for half a period.
TWO_SCALES = [Model((shape, shapes.GAUSSIAN)) for shape in (shapes.GAUSSIAN, shapes.POWERED)]
WAVES = [Model((shape,), warped=False) for shape in (shapes.PERIODIC, shapes.SMOOTH_WAVE, shapes.ROUGH_WAVE)]
FINITE_RANK = [
    Model((), rank, basis)
    for basis, ranks in (("polynomial", (1, 2, 3, 4, 5)), ("Fourier", (2, 3, 4, 5)), ("cosine", (3, 5)))
    for rank in ranks
]
SHAPE_AND_RANK = [
    Model((shape,), rank)
    for shape, rank in (
        (shapes.POWERED, 1),
        (shapes.EXPONENTIAL, 2),
        (shapes.GAUSSIAN, 2),
        (shapes.MATERN32, 3),
    )
]
FAMILIES = ("stationary", "Brownian", "periodic", "finite rank")


def family_of(model: Model) -> str:
    """Which of `FAMILIES` a model belongs to."""
    if model.rank or model is LINES:
        return "finite rank"
    if any(shape.visible_after for shape in model.shapes):
        return "periodic"
    return "stationary" if all(shape.stationary for shape in model.shapes) else "Brownian"


def chosen_names(wanted: str | Sequence[str]) -> frozenset[str]:
    """The names of the models and families that a user asked for. Case, accents and spaces do not matter."""
    models = [PILOT, *PLAIN, *TWO_SCALES, *WAVES, *FINITE_RANK, *SHAPE_AND_RANK]
    known = {_plainly(name): name for name in (*FAMILIES, *(model.name for model in models))}
    names = np.ravel(wanted).tolist()
    for name in names or [""]:
        if _plainly(str(name)) not in known:
            raise InputError(f"there is no model {name!r}; choose from: {'; '.join(known.values())}")
    return frozenset(known[_plainly(name)] for name in names)


def log_prior(model: Model, parameters: Floats, subjects: int, times: int, seen_lag: float) -> float:
    """The log prior odds of a fitted model, given the numbers of subjects and times, and the longest usual lag."""
    if model.rank and model.shapes:
        odds = tuning.ADDED_RANK_ODDS + tuning.EACH_ADDED_RANK * model.rank
        return odds - tuning.ADDED_RANK_COST * subjects
    if model.rank:
        return tuning.PURE_RANK_ODDS + tuning.EACH_PURE_RANK * model.rank
    for shape, where in zip(model.shapes, model.terms, strict=True):
        if shape.visible_after and shape.visible_after / np.exp(parameters[where][-1]) > seen_lag:
            return tuning.UNSEEN_WAVE_ODDS - tuning.UNSEEN_WAVE_COST * subjects
    if model is LINES:
        return tuning.FEW_TIMES_LINES_ODDS if times <= tuning.FEW_TIMES else tuning.LINES_ODDS
    return 0.0


def _plainly(name: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", name.lower()) if letter.isalnum())
