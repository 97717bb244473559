"""Crawling a site: finding its pages, choosing among them, and reading them politely."""
