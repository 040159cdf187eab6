"""What the papers say, in SymPy alone: symbols with domains, formulas and the steps between them."""
