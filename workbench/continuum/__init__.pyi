from .cells import NoClosedForm as NoClosedForm
