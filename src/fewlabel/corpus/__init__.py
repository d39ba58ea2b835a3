"""Raw text: its sources, its tokenised shards on disk, and passes over them on threads or a cluster."""
