"""Filling real tables with mixtures of low-rank parts. Start with solver.py."""
