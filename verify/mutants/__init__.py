"""Proof that the checks can fail: every formula is changed, and every change must be refuted."""
