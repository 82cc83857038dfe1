"""Worksheets and grading for a whole class."""
