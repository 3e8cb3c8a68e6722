"""Races every public operation, and whole programs, against the same in SciPy or NumPy."""
