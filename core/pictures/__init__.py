"""What is done to a picture outside a solver: measuring its damage, and tiling it."""
