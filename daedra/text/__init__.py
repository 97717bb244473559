"""Plain text: decoding, words, language and XML."""
