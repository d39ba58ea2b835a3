"""Reading files as records. `opening` recognises a file's format, and hands it to its adapter in `formats`."""
