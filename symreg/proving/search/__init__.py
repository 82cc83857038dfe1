"""Finds the lines of a proof by trying a teacher's moves."""
