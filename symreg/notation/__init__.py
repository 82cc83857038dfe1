"""Text to syntax trees, and expressions to LaTeX and Unicode."""
