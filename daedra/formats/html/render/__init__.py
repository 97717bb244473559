"""From elements to Markdown. `renderer` walks the tree, and `writer` collects the text."""
