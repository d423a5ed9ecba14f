from .contractions import OtherCompletion as OtherCompletion
from .contractions import from_contraction as from_contraction
from .entry import EntryRange as EntryRange
from .entry import entry_range as entry_range
from .two import two_completions as two_completions
