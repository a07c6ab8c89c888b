"""What is done with a regression outside a solver: its tables, rows, gaps and units."""
