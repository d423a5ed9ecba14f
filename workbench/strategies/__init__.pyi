from .continuous import covers as covers
from .continuous import kernels as kernels
from .finite import chordal_patterns as chordal_patterns
from .finite import covariances as covariances
from .finite import partial_covariances as partial_covariances
