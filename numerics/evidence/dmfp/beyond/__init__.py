"""Simulations that the mean-field theories are checked against. They use none of those theories."""
