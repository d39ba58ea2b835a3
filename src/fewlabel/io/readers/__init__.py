"""Files to records. `opening` recognises a file, and hands it to its adapter in `formats`."""
