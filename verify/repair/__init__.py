"""Say what a refuted claim probably meant."""
