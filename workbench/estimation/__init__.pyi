from .pairwise import pairwise_covariance as pairwise_covariance
from .simulation import cut_fragments as cut_fragments
from .simulation import relative_error as relative_error
from .simulation import simulate as simulate
from .truncation import Truncation as Truncation
from .truncation import quadrature_weights as quadrature_weights
from .truncation import truncated_completion as truncated_completion
