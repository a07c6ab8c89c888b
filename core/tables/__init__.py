"""What is done with a table outside a solver: rounding, checking and handing back its fills."""
