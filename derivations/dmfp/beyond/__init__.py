"""Past the first paper: exact maxima, the true law at infinite N, and the approach to it."""
