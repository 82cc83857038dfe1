"""`python -m symreg`."""

from symreg.cli import main

main()
