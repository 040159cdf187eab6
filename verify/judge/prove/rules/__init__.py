"""Rewriting rules for functions. Each asks the region for the conditions under which it holds."""
