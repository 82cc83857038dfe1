"""From a problem to proved steps."""
