"""Claims that go past the first paper, each set against independent simulation."""
