"""From bytes to Markdown. No network."""
