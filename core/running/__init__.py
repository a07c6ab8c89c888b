"""The one loop that steps a solver, with what it scores and remembers."""
