"""MDPs sampled from a Dirichlet and Gaussian posterior, and solved."""
