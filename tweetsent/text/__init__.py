"""Cleaning, tokens, part-of-speech tags and vocabularies."""
