"""Turning records into labelled data that a model can learn from, with notes on its problems."""
