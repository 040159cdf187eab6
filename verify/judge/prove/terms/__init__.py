"""The expressions that provers work on, in which SymPy does nothing but the arithmetic of a field."""
