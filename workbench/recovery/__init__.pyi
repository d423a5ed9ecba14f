from .precision.operators import operator_matrices as operator_matrices
from .precision.operators import precision_norms as precision_norms
from .recover import recover_graph as recover_graph
from .result import RecoveredGraph as RecoveredGraph
from .result import RidgeWarning as RidgeWarning
from .serrated import Rebuilt as Rebuilt
