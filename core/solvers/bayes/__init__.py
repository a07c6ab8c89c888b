"""Alquier's Bayesian estimators: B = M N^T, with a variance gamma for each column."""
