"""What follows from Saul and Singh for other rewards, at discount 1, and at finite size."""
