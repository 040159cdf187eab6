"""The judge, the readers of claims, and the reports of verdicts."""
