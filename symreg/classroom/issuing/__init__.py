"""Data and a sheet for each student, and the solutions for the teacher."""
