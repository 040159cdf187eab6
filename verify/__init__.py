"""The judge, the claims it hears, and the reports of its verdicts."""
