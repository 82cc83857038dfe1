"""Sums with symbolic n, matrices, exact evaluation and equality. Knows nothing of regression."""
