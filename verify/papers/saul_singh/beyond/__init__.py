"""Claims that go past Saul and Singh: other rewards, discount 1, and exact counts."""
