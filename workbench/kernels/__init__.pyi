from .catalogue import CATALOGUE as CATALOGUE
from .core import Kernel as Kernel
from .numerical import NumericalKernel as NumericalKernel
from .sources import finite_rank as finite_rank
from .sources import kernel as kernel
