"""Asymptotic expansions with proved remainders, and the sums and integrals of their tails."""
