"""Races Tenuis against other sparse libraries in one process, checking every result."""
