"""Provers over matrices, sequences and functions. A proof covers every size, term and function."""
