"""Integrals with proved errors."""
