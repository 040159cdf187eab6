"""Speed and memory beside the peers: `python -m benchmarks [NAME...]` from the top of the repository."""
