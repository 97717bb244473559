"""HTML to Markdown. `convert` drives the stages, each of which is a folder."""
