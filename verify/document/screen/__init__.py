"""Try readings, premises and repairs in floating point, so that only the survivors reach the judge."""
