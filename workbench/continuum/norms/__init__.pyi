from .norm import Norm as Norm
from .norm import certified_norm as certified_norm
from .norm import squared_norm as squared_norm
from .variational import variational_bound as variational_bound
from .variational import variational_maximiser as variational_maximiser
