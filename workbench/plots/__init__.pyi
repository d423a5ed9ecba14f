from . import continuum as continuum
from . import estimation as estimation
from . import experiments as experiments
from . import graphs as graphs
from . import matrices as matrices
from . import predictors as predictors
from . import recovery as recovery
from . import style as style
