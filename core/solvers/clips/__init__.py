"""Solvers that split a clip into a background of low rank and a foreground."""
