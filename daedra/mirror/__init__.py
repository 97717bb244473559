"""A site as a folder of Markdown files, which can be resumed, refreshed and searched."""
