"""Checking a user's own claims, from files, Python and pytest."""
