"""Quantum states, and the Pauli measurements of them. Complex numbers stay in here."""
