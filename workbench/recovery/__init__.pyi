from .front import recover_graph as recover_graph
from .given_matrix import operator_matrices as operator_matrices
from .given_matrix import precision_norms as precision_norms
from .result import RecoveredGraph as RecoveredGraph
from .result import RidgeWarning as RidgeWarning
from .serrated import Rebuilt as Rebuilt
