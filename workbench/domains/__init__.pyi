from .covers import Cover as Cover
from .covers import Span as Span
from .covers import cover as cover
from .covers import point_set as point_set
