"""Races indexing, selecting, solving, assembling and whole algorithms against their peers."""
