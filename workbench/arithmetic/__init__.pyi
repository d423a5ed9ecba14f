from .precision import working_precision as working_precision
