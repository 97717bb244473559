"""What every implementation of CrawlState must do."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daedra.crawling.state import Mark
from daedra.crawling.store.memory_crawl_state import MemoryCrawlState
from daedra.crawling.store.site_store import SiteStore
from daedra.crawling.store.sqlite_crawl_state import SqliteCrawlState
from daedra.models.crawl import Candidate, CandidateStatus, FailedPage, Rank


@pytest.fixture(params=["memory", "sqlite"])
def new_state(request, tmp_path):
    with SiteStore(tmp_path) as store:

        def empty_sqlite_state():
            SqliteCrawlState.clear(store.database)
            return SqliteCrawlState(store.database)

        yield MemoryCrawlState if request.param == "memory" else empty_sqlite_state


KEYS = st.sampled_from("abcd")
NUMBERS = st.integers(-300, 300)
RANKS = st.builds(Rank, negated_relevance=NUMBERS, depth=NUMBERS, path_depth=NUMBERS, discovery_order=NUMBERS)
CANDIDATES = st.builds(
    Candidate, key=KEYS, url=KEYS, rank=RANKS, status=st.sampled_from(CandidateStatus), calendar_steps=NUMBERS
)


@given(steps=st.lists(CANDIDATES | KEYS, max_size=30))
def test_the_queue_agrees_with_a_dictionary_after_every_change(new_state, steps):
    state, expected = new_state(), {}
    for step in steps:
        if isinstance(step, Candidate):
            state.put(step)
            expected[step.key] = step
        else:
            state.delete(step)
            expected.pop(step, None)
        queued = [candidate for candidate in expected.values() if candidate.status is CandidateStatus.QUEUED]
        assert [state.get(key) for key in "abcd"] == [expected.get(key) for key in "abcd"]
        assert set(state.queued()) == set(queued)
        assert (state.count(), state.count(CandidateStatus.QUEUED)) == (len(expected), len(queued))
        best = state.best_queued()
        if queued:
            assert best in queued
            assert best.rank == min(candidate.rank for candidate in queued)
        else:
            assert best is None


def test_candidates_may_be_changed_while_iterating(new_state):
    state = new_state()
    for key in "abc":
        state.put(Candidate(key, key, Rank()))
    for candidate in state.queued():
        state.put(candidate._replace(rank=Rank(depth=candidate.rank.depth + 1)))
    assert [state.get(key).rank.depth for key in "abc"] == [1, 1, 1]


def test_marks_are_distinct_ordered_and_apart_by_kind(new_state):
    state = new_state()
    for value in "bab":
        state.mark(Mark.FAILED_URL, value)
    failed = state.marked(Mark.FAILED_URL)
    assert (list(failed), len(failed), "a" in failed) == (["b", "a"], 2, True)
    assert "a" not in state.marked(Mark.READ_KEY)


def test_pages_and_failures_are_kept(new_state):
    state = new_state()
    failures = [FailedPage(url, "HTTP 404", "http_error") for url in "dc"]
    for failure in failures:
        state.add_failure(failure)
    state.add_page("a", 2)
    assert (dict(state.pages()), list(state.failures())) == ({"a": 2}, failures)


def test_the_sqlite_state_reopens_as_it_was_committed_with_started_candidates_queued(tmp_path):
    with SiteStore(tmp_path) as store:
        state = SqliteCrawlState(store.database)
        state.put(Candidate("a", "a", Rank(), CandidateStatus.STARTED))
        state.mark(Mark.FAILED_URL, "b")
        state.add_page("c", 1)
        state.progress.visits = 7
        state.commit()
        state.put(Candidate("uncommitted", "d", Rank()))
        state.progress.visits = 8
    with SiteStore(tmp_path) as store:
        state = SqliteCrawlState(store.database)
        assert (state.best_queued().key, state.count(), state.progress.visits) == ("a", 1, 7)
        assert ("b" in state.marked(Mark.FAILED_URL), len(state.pages())) == (True, 1)
