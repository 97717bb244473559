"""The text of a page: from the codes of a font to characters, fragments, lines and rows."""
