"""Samplers for the laws that a claim may name."""
