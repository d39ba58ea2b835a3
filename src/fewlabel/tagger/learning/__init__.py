"""Training a tagger: the default method, the steps that it shares with JESS-CM, and warm starts."""
