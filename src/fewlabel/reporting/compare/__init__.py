"""Methods side by side, and learning curves. `tagger.py` and `classifier.py` train; the rest serves both."""
