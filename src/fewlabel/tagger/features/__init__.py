"""Feature extraction: templates, the index of a weight table's rows, and word embeddings from raw text."""
