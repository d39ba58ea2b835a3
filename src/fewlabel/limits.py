"""The sizes beyond which input is refused. Each is far above real data, and is usually reached by a misread file."""

MAX_LINE_CHARACTERS = 150_000_000
MAX_SENTENCE_TOKENS = 250_000
MAX_TAGS = 1000
MAX_FEATURE_COLUMNS = 100
MAX_ATTRIBUTES = 50_000  # in one token's feature dict
MAX_TEMPLATES = 1000
MAX_PATHS = 10_000  # for n-best
MAX_CLASSES = 2000
MAX_NESTING = 100  # levels of JSON
