"""Records and their answers, as lines of output."""
