"""A strict reader of LaTeX: it reads a formula as convention has it, or refuses and says where."""
