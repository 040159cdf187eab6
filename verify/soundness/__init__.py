"""Seeded claims of known truth, and damaged texts, on which the judge and the readers are tried at scale."""
