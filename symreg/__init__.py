"""Teach regression by derivation. Start with `symreg.derive("Y = A*X + B")`."""

import lazy_loader

# The public names are listed once, in __init__.pyi. Each is imported on first use, so a command pays only for its own.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
