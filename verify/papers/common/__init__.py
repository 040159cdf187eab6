"""Comparisons, simulations and drawing aids that the topics of both papers share."""
