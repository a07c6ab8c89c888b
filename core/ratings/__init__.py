"""What is done with ratings outside a solver."""
