from .completion import Completion as Completion
from .completion import complete_matrix as complete_matrix
from .completion import completion_report as completion_report
from .evaluation import AccuracyWarning as AccuracyWarning
