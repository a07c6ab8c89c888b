"""The classical estimators for regression."""
