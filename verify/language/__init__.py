"""What a claim can say: statements, sorts, laws, the table of functions, and how they are printed."""
