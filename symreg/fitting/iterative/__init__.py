"""Estimates that have no closed form, found step by step."""
