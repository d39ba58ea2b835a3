"""Text processing: normalisation, tokens, sentences, word ids, tag schemes and duplicates."""
