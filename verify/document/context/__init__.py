"""What each step may draw on: the kinds of symbols, other equations, and what the prose says of it."""
