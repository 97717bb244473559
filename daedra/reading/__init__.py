"""Reading: from a URL or bytes to a Page of Markdown."""
