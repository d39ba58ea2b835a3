"""Sizes past which input is refused. Each is far above real data, and is mostly reached by a misread file."""

MOST_LINE_CHARACTERS = 150_000_000
MOST_SENTENCE_TOKENS = 250_000
MOST_TAGS = 1000
MOST_FEATURE_COLUMNS = 100
MOST_ATTRIBUTES = 50_000  # of one token of a feature dict
MOST_TEMPLATES = 1000
MOST_PATHS = 10_000  # for n-best
MOST_CLASSES = 2000
MOST_NESTING = 100  # levels of JSON
