"""Arrays plus JSON in one checked file, and the atomic writing of any output."""
