"""From data to estimates, by the lambdified derivation."""
