"""Simulations cut into seeded chunks that give the same numbers wherever they run."""
