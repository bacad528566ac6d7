"""Rebuild the bundled weights. Not part of the installed package."""
