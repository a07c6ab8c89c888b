"""Experiments that take many runs: threshold sweeps, isometry samples and the papers' figures."""
