"""One module per command, with its options. Each imports the library only once it runs."""
