"""Every feature's speed, through Python and through the command line, beside the peers."""
