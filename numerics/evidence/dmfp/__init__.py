"""References and simulations for the claims of the dynamic mean field paper."""
