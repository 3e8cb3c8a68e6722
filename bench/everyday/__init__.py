"""Races every public operation, and whole programs, against the SciPy or NumPy that they replace."""
