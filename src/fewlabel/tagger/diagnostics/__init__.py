"""What a tagger keeps of its training for the report, as numbers and hashes."""
