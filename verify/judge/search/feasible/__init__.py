"""Exact points that are constructed to satisfy a statement's hypotheses."""
