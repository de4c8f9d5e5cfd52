"""From the caller's containers to the typed columns, targets and weights that the core reads."""
