"""Kernels as people write them, and the texts that must be refused rather than guessed at."""

import pickle

import pytest
import sympy

import workbench as wb
from workbench.formulas import parse, s, t
from workbench.kernels import CATALOGUE

ASSUME = "θ > 0, l > 0, 0 < H < 1, σ_f"
POINTS = [("1/5", "9/10"), ("7/3", "1/2"), ("1/3", "1/3")]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("s∧t - st", "min(s,t) - s*t"),
        (r"θ^2 s\wedge t + (s\vee t)^{-1}", "θ^2*min(s,t) + 1/max(s,t)"),
        ("exp(-s∨t) * (1-|s-t|)^+", "exp(-max(s,t))*tent(1)"),
        (r"s \land t + np.clip(1 - |s-t|, 0, 1/2)", "min(s,t) + min(tent(1), 1/2)"),
        ("exp(-2|s-t|)", "exp(-2*abs(s-t))"),
        ("ts^2t + s²t²", "2*s^2*t^2"),
        ("st(1+st)", "s*t*(1+s*t)"),
        ("1/2(s+t-|s-t|)", "min(s,t)"),
        ("ste^{-s-t}", "s*t*exp(-s-t)"),
        (
            r"$\frac12\left(|s|^{2H}+|t|^{2H}-\lvert s-t\rvert^{2H}\right)$",
            "(s^(2*H)+t^(2*H)-abs(s-t)^(2*H))/2",
        ),
        (r"K(x,y) = \sigma_{f}^2\exp\left\{-\frac{(x-y)^2}{2\ell^2}\right\}", "σ_f^2*exp(-(s-t)^2/(2*l^2))"),
        (r"e^{-\theta|t-t'|}\cos^2(\pi(t-t'))", "exp(-θ*abs(s-t))*cos(pi*(s-t))^2"),
        (r"(1+\sqrt3 r)\,\mathrm{e}^{-\sqrt{3}r}", "matern32"),
        (
            r"\sqrt[3]{st} + J_0(s-t) + \operatorname{erfc}|s-t|",
            "(s*t)^(1/3) + besselj(0,s-t) + erfc(abs(s-t))",
        ),
        (r"\frac{2^{1-H}}{\Gamma(H)} r^H K_H(r)", "matern(nu=H, l=sqrt(2*H))"),
        (r"(1-|\tau|)_+^2 + (1-\tau)^2_+", "2*max(0, 1-abs(s-t))^2"),
        (r"\begin{cases} 1-h & \text{if } h \le 1 \\ 0 & \text{otherwise}\end{cases}", "tent(1)"),
        (r"\min\{s,t\} + \delta_{st} + \mathbb{1}_{s=t}", "brownian + 2*nugget"),
        ("Exp[-Abs[s - t]/2 l] Cos[2 Pi (s - t)]", "exp(-abs(s-t)*l/2)*cos(2*pi*(s-t))"),
        (r"E^-(\[Theta] Abs[s - t]) Min[s, t] * 1.5*^-1", "exp(-θ*abs(s-t))*min(s,t)*3/20"),
        ("Piecewise[{{1 - Abs[s-t], Abs[s-t] < 1 && s > 0}}]", "tent(1)"),
        ("If[s < t || s == t, s, t] + Gamma[2, s t]", "min(s,t) + (1+s*t)*exp(-s*t)"),
        (
            "np.exp(-theta*np.abs(x-y)/2.)*np.minimum(x,y) + 0.1*(x==y)",
            "exp(-θ*abs(s-t)/2)*min(s,t) + nugget/10",
        ),
        ("np.sinc(s-t) + sympy.sinc(s-t)", "sinc(pi*(s-t)) + sinc(s-t)"),
        ("np.where((s<t) | (s==t), s, t) + (1 if s==t else 0)", "brownian + nugget"),
        ("r*scipy.special.kv(1, r)", "matern(1, sqrt(2))"),
        ("C(u) = exp(-u)*cos(u)", "damped_cosine"),
        ("exp(-h)*sin(h)", "exp(-abs(s-t))*sin(abs(s-t))"),
        ("Brownian bridge", "brownian - s*t"),
        ("matern(ν=5/2, l=l)", "matern52(l=l)"),
    ],
)
def test_spellings(typed, plain):
    first, second = (wb.kernel(x, ASSUME).subs(θ=3, l="5/7", H="1/3", σ_f=2) for x in (typed, plain))
    for point in POINTS:
        assert float(first.evalf(*point)) == pytest.approx(float(second.evalf(*point)), rel=1e-14)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("exp(-(s-t)^2/2l^2)", "two ways"),
        ("min(s,t)/st", "two ways"),
        ("|s-t|^2H", "two ways"),
        ("e^-2|s-t|", "two ways"),
        ("2^st", "two ways"),
        ("(1-h)^+ exp(-h)", "two ways"),
        ("2s∧2t", "two ways"),
        ("1-s∧1-t", "two ways"),
        ("|1-2|s|+t|", "two ways"),
        (r"\cos\pi(s-t)", "two ways"),
        (r"\sin^{-1}(st)", "two ways"),
        ("Piecewise((1, s<t ∧ s>0), (0, True))", "two ways"),
        ("sp.sinc(s-t)", "ambiguous"),
        ("(s-t)2", "write products with"),
        ("besselK(abs(s-t), 1)", "order must come first"),
        ("min(s,t)*h", "unknown name 'h'"),
        ("exp(-h/r)", "unknown name 'r'"),
        ("exp(-x^2)", "unknown name 'x'"),
        ("min(s,y)", "unknown name 'y'"),
        ("exp(-lh)*stt", "unknown name"),
        (r"\exp(-\kappa|s-t|)", r"such as \\kappa > 0"),
        ("brownien + 1", "did you mean brownian"),
        ("exponential(s-t)", "cannot depend on time"),
        ("matern(nu=0)", "outside"),
        ("matern(1, nu=2)", "once each"),
        ("K(l) = exp(-l)", "both a variable"),
        ("os.system(s)", "not allowed"),
        ("exp(-|s−t|²", "'exp\\(-\\|s−t\\|²'"),
    ],
)
def test_refusals(typed, message):
    with pytest.raises(wb.InputError, match=message):
        wb.kernel(typed, ASSUME)


@pytest.mark.parametrize("text", ["5 kg", "12abc", "1 1/2", "3!", "75%", "a b", "in"])
def test_among_free_names_nothing_is_guessed(text):
    with pytest.raises(wb.InputError):
        parse(text, free=True)


@pytest.mark.parametrize("name", CATALOGUE)
def test_what_is_printed_reads_back(name):
    kernel = pickle.loads(pickle.dumps(wb.kernel(name)))
    for text in (str(kernel), kernel.latex()):
        assert sympy.simplify(wb.kernel(text)("1/5", "9/10") - kernel("1/5", "9/10")) == 0


def test_a_lag_is_signed_only_if_that_changes_nothing():
    assert wb.kernel("besselj(0, h)").expression == sympy.besselj(0, s - t)
    assert wb.kernel("exp(-r)").notes == ("r is read as the lag abs(s - t)",)
    assert wb.kernel("min(s,t)").notes == ()


def test_a_declared_name_is_never_a_lag():
    kernel = wb.kernel("(1+r)*exp(-r)", "r > 0")
    assert not kernel.depends_on_time and "neither s nor t" in kernel.timeless_note
    assert wb.kernel("1").timeless_note is None is wb.kernel("r*s*t", "r > 0").timeless_note
