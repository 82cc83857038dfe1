"""The rules that hold for all expressions of some shape: of sums, matrices, moments and derivatives."""
