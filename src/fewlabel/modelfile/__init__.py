"""The model file: arrays and a JSON header with a checksum, and the pickles that hold the same."""
