"""The default solver for matrices. Start reading at `solver`."""
