"""The questions with their mathematics: how each is put, and what is right."""
