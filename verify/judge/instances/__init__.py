"""Search statements about matrices, sequences and functions by instances, which make them scalar ones."""
