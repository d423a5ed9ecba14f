from .certificates import Finding as Finding
from .certificates import Report as Report
from .certificates import recheck as recheck
