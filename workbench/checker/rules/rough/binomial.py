"""A polynomial that is close to (1 + Uy)^a on all of 0 ≤ y ≤ 1, even where the Taylor series diverges.

This is Lanczos's τ-method. Let P be the polynomial with P(0) = 1 and

    (1/U + y) P′(y) - a P(y) = τ y^J T_n(2y - 1).

Theorem. If |y| ≤ 1 and |arg y| ≤ φ ≤ 1, then with b = 1 + φ/4

    |P(y) - (1 + Uy)^a| ≤ |τ| U (1 + U)^(max(a, 0) + max(-a - 1, 0)) (b + √(b² - 1))^(2n) |y|^(J + 1) / (J + 1).

Proof. The difference is (1 + Uy)^a ∫ τ U x^J T_n(2x - 1) (1 + Ux)^(-a-1) dx along the ray from 0 to y, on which
1 ≤ |1 + Ux| ≤ 1 + U. Also T_n(2x - 1) = T_2n(√x), and √x lies in the ellipse with foci ±1 and semi-major axis b.
"""

from flint import arb, fmpz_poly

from workbench.checker.algebra.terms import require


def economised_binomial(
    exponent: arb, reach: arb, angle: arb, contact: int, degree: int
) -> tuple[list[arb], arb]:
    """The coefficients of P, and the factor of |y|^(J + 1) in its error, for a, U, φ, J and the degree J + n."""
    require(angle < 1 and reach > 0, "a power at the diagonal is too steep")
    n = degree - contact
    right_side = [0] * contact + fmpz_poly.chebyshev_t(n)(fmpz_poly([-1, 2])).coeffs()
    unscaled = [arb(0)] * (degree + 2)
    for k in reversed(range(degree + 1)):
        unscaled[k] = (right_side[k] - (k + 1) * unscaled[k + 1] / reach) / (k - exponent)
    tau, major = 1 / unscaled[0], 1 + angle / 4
    growth = (1 + reach) ** (exponent.max(0) + (-exponent - 1).max(0))
    chebyshev = (major + (major**2 - 1).sqrt()) ** (2 * n)
    coefficients = [arb(1), *(tau * x for x in unscaled[1:-1])]
    return coefficients, abs(tau) * reach * growth * chebyshev / (contact + 1)
