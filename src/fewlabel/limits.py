"""Sizes past which input is refused. Each is far above real data, and is mostly reached by a misread file."""

MOST_LINE_CHARACTERS = 150_000_000
MOST_SENTENCE_TOKENS = 250_000
MOST_TAGS = 1000
MOST_CLASSES = 2000
MOST_NESTING = 100  # levels of JSON
