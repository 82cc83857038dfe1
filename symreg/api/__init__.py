"""The thin objects that users hold."""
