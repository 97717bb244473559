"""The table of stored pages."""

from daedra.crawling.store.site_store import SiteStore


def test_pages_with_a_text_are_found_without_reading_every_row(tmp_path, monkeypatch):
    """A crawl asks this for each new page, so reading every row would make its time quadratic."""
    with SiteStore(tmp_path) as store:
        execute, steps = store.database.execute, []

        def explain(statement, *values):
            steps.extend(row[-1] for row in execute(f"EXPLAIN QUERY PLAN {statement}", *values))
            return []

        monkeypatch.setattr(store.database, "execute", explain)
        store.pages.kept_keys("Some text")
    assert [step.split()[0] for step in steps] == ["SEARCH"]
