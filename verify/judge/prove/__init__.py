"""Arguments that cover a whole domain. None of them counts until the numerical search agrees."""
