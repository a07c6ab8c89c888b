"""What a solver has so far, and the means and spreads that are read from it."""
