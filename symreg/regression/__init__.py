"""What a model is, what the usual names mean in it, and whether a claim about it holds."""
