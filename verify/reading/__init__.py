"""Reading what a user wrote: formulas in two notations, declarations and claims files."""
