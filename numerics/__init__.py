"""What is true, computed without SymPy: simulators, solvers and high-precision references."""
