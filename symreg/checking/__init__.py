"""Verdicts on a student's lines."""
