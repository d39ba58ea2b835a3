"""Scores, kept as counts that add up."""
