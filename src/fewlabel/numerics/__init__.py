"""Numerical tools that know nothing of text or models: sparse matrices, SVD, L-BFGS and thread pools."""
