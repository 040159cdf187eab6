"""Other conventions under which a refuted claim may hold."""
