"""A stand-in for `sklearn_crfsuite.CRF`, on the chain's trainers and decoder."""
