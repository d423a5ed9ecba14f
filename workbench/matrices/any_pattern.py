"""The completion of entries as they stand: canonical if the pattern is chordal, else of greatest determinant."""

from workbench.matrices.chordal.completion import complete_chordal
from workbench.matrices.input.partial import Partial
from workbench.matrices.report import Completion, Progress


def complete_any_pattern(partial: Partial, progress: Progress = None) -> Completion:
    """Raises `NoCovariance` if there is no completion."""
    if partial.is_chordal:
        return complete_chordal(partial, progress)
    from workbench.matrices.maxdet.completion import complete_nonchordal  # which loads SciPy

    return complete_nonchordal(partial, progress)
