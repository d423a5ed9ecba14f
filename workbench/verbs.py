"""The verbs that take a matrix as they take a kernel.

Each hands its arguments to the function of the same meaning in `continuum` or in `matrices`, whose docstring has the
details. Neither package is loaded until it is needed.
"""

from typing import TYPE_CHECKING, Any

from workbench import continuum, matrices

if TYPE_CHECKING:
    from workbench.verdict import Verdict


def is_matrix(subject: Any) -> bool:
    """Whether the subject is a matrix of any kind, or a list of rows, and not a kernel or a list of kernels."""
    if isinstance(subject, list | tuple):
        return not subject or isinstance(subject[0], list | tuple) or bool(getattr(subject[0], "shape", ()))
    return bool(getattr(subject, "shape", ())) or (
        hasattr(subject, "tolist") and not hasattr(subject, "dtype")
    )


def complete(kernel: Any, *arguments: Any, **options: Any) -> Any:
    """The canonical completion: of a kernel on a cover, or of a matrix with holes.

    complete(kernel, cover, assume=None, order=None, time_limit=20), or complete(partial, digits=None, ...).

    >>> complete("1 - abs(s-t)", "0:3/5, 2/5:1")("1/5", "9/10")
    11/30
    >>> complete([[2, 1, None], [1, 2, 1], [None, 1, 2]])[0, 2]
    1/2
    """
    verb = matrices.complete_matrix if is_matrix(kernel) else continuum.complete
    return verb(kernel, *arguments, **options)


def condition(kernel: Any, *arguments: Any, **options: Any) -> Any:
    """The covariance that remains given some times of a kernel, or some rows of a matrix.

    condition(kernel, given, on=None, assume=None, time_limit=20), or condition(matrix, given, digits=None, ...).

    >>> condition("min(s,t)", given="1")("1/2", "1/2")
    1/4
    >>> condition([[1, 1], [1, 2]], given=[0])[-1, -1]
    1
    """
    verb = matrices.schur_complement if is_matrix(kernel) else continuum.condition
    return verb(kernel, *arguments, **options)


def is_canonical(kernel: Any, *arguments: Any, **options: Any) -> "Verdict":
    """Whether a covariance is the canonical completion of its own part on a cover, or on a pattern.

    is_canonical(kernel, cover, assume=None, time_limit=20, assume_covariance=False), or is_canonical(matrix, pattern).

    >>> is_canonical("min(s,t)", "0:3/5, 2/5:1").status
    'proved'
    >>> is_canonical([[1, 1, 1], [1, 2, 2], [1, 2, 3]], [[1, 1, 0], [1, 1, 1], [0, 1, 1]]).status
    'proved'
    """
    verb = matrices.is_canonical if is_matrix(kernel) else continuum.is_canonical
    return verb(kernel, *arguments, **options)


def is_unique(kernel: Any, *arguments: Any, **options: Any) -> "Verdict":
    """Whether only one covariance agrees with a kernel on a cover, or with the known entries of a matrix.

    is_unique(kernel, cover, assume=None, time_limit=20, assume_covariance=False), or is_unique(partial).

    >>> is_unique("exp(-(s-t)^2)", "0:3/5, 2/5:1").status
    'proved'
    >>> is_unique([[2, 1, None], [1, 2, 1], [None, 1, 2]]).status
    'refuted'
    """
    verb = matrices.uniqueness if is_matrix(kernel) else continuum.is_unique
    return verb(kernel, *arguments, **options)


def is_independent(kernel: Any, *arguments: Any, **options: Any) -> "Verdict":
    """Whether two sets of times, or of rows, are independent given a third.

    is_independent(kernel, first, second, given="", assume=None, time_limit=20, assume_covariance=False), or
    is_independent(matrix, first, second, given=()).

    >>> is_independent("min(s,t)", "1/4", "3/4", given="1/2").status
    'proved'
    >>> is_independent([[1, 1, 1], [1, 2, 2], [1, 2, 3]], [0], [2], given=[1]).status
    'proved'
    """
    verb = matrices.is_independent if is_matrix(kernel) else continuum.is_independent
    return verb(kernel, *arguments, **options)


def entry_range(*arguments: Any, **options: Any) -> Any:
    """The least and the greatest value of one entry over all completions.

    entry_range(kernel, first, second, cover, assume=None, digits=15, time_limit=20, assume_covariance=False), or
    entry_range(partial, i, j, exact=None, tolerance=None).

    >>> entry_range("min(s,t)", "1/4", "1", cover="0:1/2, 1/2:1")
    (0, 1/2)
    >>> [round(end, 9) for end in entry_range([[1, 0.8, None], [0.8, 1, 0.8], [None, 0.8, 1]], 0, 2)]
    [0.28, 1.0]
    """
    verb = matrices.entry_range if _is_about_a_matrix(arguments, options) else continuum.entry_range
    return verb(*arguments, **options)


def squared_norm(*arguments: Any, **options: Any) -> Any:
    """‖f‖² in the space of a covariance, or of its canonical completion. It is infinite outside the space.

    squared_norm(kernel, f, on="0:1", assume=None, digits=15, time_limit=20, assume_covariance=False), where `on` may be
    a cover; or squared_norm(partial, f, digits=None, ...).

    >>> squared_norm("min(s,t)", "t^2", on="0:1"), squared_norm("min(s,t)", "sqrt(t)", on="0:1")
    (4/3, oo)
    >>> squared_norm([[1, 1, None], [1, 2, 2], [None, 2, 3]], [1, 3, 6])
    14
    """
    verb = matrices.squared_norm if _is_about_a_matrix(arguments, options) else continuum.squared_norm
    return verb(*arguments, **options)


def variational_bound(*arguments: Any, **options: Any) -> Any:
    """The lower bound on an entry of the canonical completion that a trial function gives; without one, the best.

    variational_bound(kernel, first, second, f=None, cover=None, assume=None, digits=15, time_limit=20,
    assume_covariance=False), or variational_bound(partial, i, j, f=None, digits=None, ...).

    >>> variational_bound("min(s,t)", "1/5", "9/10", f="t", cover="0:3/5, 2/5:1")
    1/20
    >>> variational_bound([[1, 1, None], [1, 2, 2], [None, 2, 3]], 0, 2, f=[2, 3, 3])
    1/2
    """
    verb = (
        matrices.variational_bound if _is_about_a_matrix(arguments, options) else continuum.variational_bound
    )
    return verb(*arguments, **options)


def _is_about_a_matrix(arguments: tuple[Any, ...], options: dict[str, Any]) -> bool:
    """The subject comes first, or by the name `partial` or `kernel`."""
    if not arguments:
        return "partial" in options
    return is_matrix(arguments[0]) or isinstance(arguments[0], matrices.Partial)
