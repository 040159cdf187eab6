"""Closed forms of sums, series and integrals, each with its convergence shown or its certificate checked."""
