"""The SQLite file of one site, with its pages and the state of its crawl."""
