"""Raw text: where it comes from, and its tokenised shards on disk."""
