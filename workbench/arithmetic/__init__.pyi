from .ball import Ball as Ball
from .floating import Floating as Floating
from .floating import regression_weights as regression_weights
from .precision import working_precision as working_precision
from .protocol import Arithmetic as Arithmetic
from .protocol import Indefinite as Indefinite
from .protocol import Regression as Regression
from .rational import Rational as Rational
