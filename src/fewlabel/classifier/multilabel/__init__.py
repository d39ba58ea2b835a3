"""Multi-label classification: a text may have any number of labels, or none."""
