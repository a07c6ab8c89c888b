"""Solvers that recover a quantum state from counts."""
