"""Plain text: decoding, words and language."""
