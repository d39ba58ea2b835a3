"""A stand-in for `sklearn_crfsuite.CRF`, on the tagger's trainers and decoder."""
