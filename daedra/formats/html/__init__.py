"""HTML to Markdown: parse, select the main text, render."""
