"""Simulations and exact sums that bear on the second paper with rewards other than the box."""
