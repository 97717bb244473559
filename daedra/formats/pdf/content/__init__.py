"""Interpreting the content stream of each page, to learn what it shows and where.

pypdf's own text extraction gives no reliable positions and cannot be stopped at a deadline.
"""
