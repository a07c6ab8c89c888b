"""The compiled loops, and the vectors that they work with."""
