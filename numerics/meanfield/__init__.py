"""Deterministic theories of the posterior over Q-values."""
