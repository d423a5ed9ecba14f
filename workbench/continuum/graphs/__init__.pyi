from .limiting import LimitingGraph as LimitingGraph
from .limiting import limiting_graph as limiting_graph
from .membership import has_graph as has_graph
