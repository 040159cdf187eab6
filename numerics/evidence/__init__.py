"""Independent evidence on each paper: references, enumerations and simulations."""
