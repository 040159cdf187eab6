"""The claims of the two papers, and the extensions that go past them."""
