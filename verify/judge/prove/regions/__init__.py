"""What is known of the symbols: their domains and hypotheses, and the conditions that follow from them."""
