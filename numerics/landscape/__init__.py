"""The landscape of returns over the policies of the stay-or-jump MDP."""
