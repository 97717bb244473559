"""What a page declares about itself for search engines, in the shape of schema.org's JSON-LD.

`markup` reads JSON-LD, microdata and Open Graph, `shape` gives their values one form within fixed limits, `subject`
finds the item that the page is about, and `lines` writes the facts of that item which the page's text lacks.
`former_prices` strikes out the prices that their classes declare to be no longer asked.
"""
