"""Worksheets and grading for a whole class. The two commands start in `issuing.issue` and `grading.grade`."""
