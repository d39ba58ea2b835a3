"""Optimisers for any function that returns a loss and its gradient."""
