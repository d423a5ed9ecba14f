from .reading import load_study as load_study
from .results import StudyResult as StudyResult
from .running import run_study as run_study
