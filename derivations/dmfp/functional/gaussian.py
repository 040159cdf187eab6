"""The two Gaussian integrals of which the path integral is made, done by completing the square."""

import sympy as sp


def over_reals(integrand: sp.Expr, variable: sp.Symbol) -> sp.Expr:
    """The integral over the real line of a constant times the exponential of a concave quadratic."""
    constant, varying = integrand.as_independent(variable, as_Add=False)
    exponent = sp.Add(*(factor.exp for factor in sp.Mul.make_args(varying)))
    curvature = -exponent.diff(variable, 2)
    slope, height = (part.subs(variable, 0) for part in (exponent.diff(variable), exponent))
    return constant * sp.sqrt(2 * sp.pi) / sp.sqrt(curvature) * sp.exp(height + slope**2 / (2 * curvature))


def over_response(exponent: sp.Expr, field: sp.Symbol) -> sp.Expr:
    """The integral of exp(exponent) along the imaginary axis, over 2 pi i."""
    k = sp.Dummy()
    integral = over_reals(sp.exp(exponent.subs(field, sp.I * k)), k) / (2 * sp.pi)
    # The slope is i times a real one, and enters squared.
    return integral.replace(
        lambda part: part.is_Add and part.coeff(sp.I) != 0, lambda slope: slope.collect(sp.I)
    )


def normal_density(value: sp.Expr, variance: sp.Expr) -> sp.Expr:
    return sp.exp(-(value**2) / (2 * variance)) / (sp.sqrt(2 * sp.pi) * sp.sqrt(variance))


def log_average(exponent: sp.Expr, variable: sp.Symbol, mean: sp.Expr, variance: sp.Expr) -> sp.Expr:
    """log E exp(exponent) for a normal variable on which the exponent depends linearly."""
    z = sp.Dummy()
    standard = exponent.subs(variable, mean + sp.sqrt(variance) * z)
    return over_reals(sp.exp(standard) * normal_density(z, sp.S.One), z).exp
