"""Running claims in worker processes, under limits."""
