"""Stamatescu, "Dynamic mean field programming"."""
