"""Check a whole paper: read its sources, work out the context of each step, and report the slips."""
