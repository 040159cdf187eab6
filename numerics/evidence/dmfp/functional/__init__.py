"""Integrals and simulations of small noisy Q-value iterations, for the generating functional."""
