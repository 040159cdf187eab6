"""Independent evidence on Saul and Singh: exact enumerations, mpmath references and simulations."""
