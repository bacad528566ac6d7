"""Measures, significance, explanations, plots and published scores."""
