"""One adapter per format. Its `read` gives records, and its `fits` says whether a file's start looks like it."""
