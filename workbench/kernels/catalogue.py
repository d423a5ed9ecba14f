"""Named kernels. Each is only a formula: nothing else in the workbench knows their names."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Entry:
    description: str
    formula: str
    defaults: dict[str, str] = field(default_factory=dict)
    assume: str = ""


def _integrated_brownian(x: str, y: str) -> str:
    return f"min({x},{y})^2*(3*max({x},{y}) - min({x},{y}))/6"


_S_START, _T_START = "max(0,s-w)", "max(0,t-w)"
_LEGENDRE = (
    "1 + 3*(2*s-1)*(2*t-1)/2 + 5*(6*s^2-6*s+1)*(6*t^2-6*t+1)/4"
    " + 7*(20*s^3-30*s^2+12*s-1)*(20*t^3-30*t^2+12*t-1)/8"
)
_LENGTH = {"l": "1"}, "l > 0"

CATALOGUE = {
    "brownian": Entry("Brownian motion", "min(s,t)"),
    "brownian_bridge": Entry("Brownian bridge on [0, 1]", "min(s,t) - s*t"),
    "integrated_brownian": Entry("Integral of Brownian motion", _integrated_brownian("s", "t")),
    "windowed_brownian": Entry(
        "Integral of Brownian motion over [max(0, t - w), t]",
        f"{_integrated_brownian('s', 't')} - {_integrated_brownian('s', _T_START)}"
        f" - {_integrated_brownian(_S_START, 't')} + {_integrated_brownian(_S_START, _T_START)}",
        {"w": "1/2"},
        "w > 0",
    ),
    "fractional_brownian": Entry(
        "Fractional Brownian motion with Hurst index H",
        "(abs(s)^(2*H) + abs(t)^(2*H) - abs(s-t)^(2*H))/2",
        {"H": "3/4"},
        "0 < H < 1",
    ),
    "brownian_plus_quadratic": Entry("Brownian motion plus a random multiple of t²", "min(s,t) + s^2*t^2"),
    "vanishing_brownian": Entry("Brownian motion times t - 1/2", "(s-1/2)*(t-1/2)*min(s,t)"),
    "exponential": Entry("Ornstein-Uhlenbeck process", "exp(-abs(s-t)/l)", *_LENGTH),
    "exponential_plus_constant": Entry(
        "Ornstein-Uhlenbeck process plus a random level", "exp(-abs(s-t)) + 1"
    ),
    "two_exponentials": Entry("Sum of two Ornstein-Uhlenbeck processes", "exp(-abs(s-t)) + exp(-2*abs(s-t))"),
    "damped_cosine": Entry(
        "Damped oscillation", "exp(-abs(s-t)/l)*cos(w*(s-t))", {"l": "1", "w": "1"}, "l > 0, w > 0"
    ),
    "matern32": Entry(
        "Matérn, smoothness 3/2", "(1 + sqrt(3)*abs(s-t)/l)*exp(-sqrt(3)*abs(s-t)/l)", *_LENGTH
    ),
    "matern52": Entry(
        "Matérn, smoothness 5/2",
        "(1 + sqrt(5)*abs(s-t)/l + 5*(s-t)^2/(3*l^2))*exp(-sqrt(5)*abs(s-t)/l)",
        *_LENGTH,
    ),
    "triangle": Entry("Triangle, on intervals of length up to 2", "1 - abs(s-t)"),
    "tent": Entry("Tent of half-width w", "max(0, 1 - abs(s-t)/w)", {"w": "7/10"}, "w > 0"),
    "gaussian": Entry("Squared exponential", "exp(-(s-t)^2/l^2)", *_LENGTH),
    "modulated_gaussian": Entry("Squared exponential with growing variance", "10*s*t*exp(-10*(s-t)^2)"),
    "cosine": Entry("Random sinusoid", "cos(w*(s-t))", {"w": "1"}, "w > 0"),
    "szego": Entry("Szegő kernel, for |s|, |t| < r", "1/(1 - s*t/r^2)", {"r": "2"}, "r > 0"),
    "quadratic": Entry("Rank two: t and t²", "s*t + s^2*t^2"),
    "legendre": Entry("Rank four: shifted Legendre polynomials with variances 1, 1/2, 1/4, 1/8", _LEGENDRE),
}
