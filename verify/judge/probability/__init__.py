"""Expectations, variances, covariances and probabilities."""
