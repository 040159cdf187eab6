"""Checked formulas as functions and as source code."""
