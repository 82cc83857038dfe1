"""The files that a teacher and a class hand in. There is no mathematics here."""
