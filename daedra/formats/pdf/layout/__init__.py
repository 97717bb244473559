"""From rows of text to blocks in reading order: columns, code, paragraphs, lists and headings."""
