"""Saul and Singh, "Markov decision processes in large state spaces"."""
