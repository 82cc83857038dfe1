"""The results of a first course, stated from the terms and weights of one problem. No proof is stored here."""
