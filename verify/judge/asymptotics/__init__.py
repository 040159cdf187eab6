"""Limits and orders of magnitude."""
