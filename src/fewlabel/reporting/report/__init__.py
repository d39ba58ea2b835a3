"""The report on one model. `tagger.py` and `classifier.py` gather the facts; the rest is the same for both."""
