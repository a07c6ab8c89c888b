"""Threshold sweeps: many trials, to find how few samples are enough."""
