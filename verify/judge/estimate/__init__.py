"""Numerical integrals, sums, products and derivatives, each with a bounded or cross-checked error."""
