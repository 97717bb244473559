"""From a Page to a smaller one: sections, passages and paging. No I/O."""
