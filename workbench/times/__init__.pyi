from .reading import Times as Times
from .reading import heading_times as heading_times
from .reading import read_times as read_times
