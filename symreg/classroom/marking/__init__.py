"""From the checker's verdicts to marks. Whatever would be a guess is left to the teacher."""
