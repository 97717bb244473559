"""What a crawl's state must do, in memory and in SQLite."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daedra.crawling.state import CrawlPass, CrawlState
from daedra.crawling.store.site_store import SiteStore
from daedra.crawling.store.sqlite_crawl_state import SqliteCrawlState
from daedra.models.crawl import Candidate, CandidateStatus, FailedPage, Rank


def sqlite_state(store):
    return SqliteCrawlState(store.database, CrawlPass({}, started_at=0))


@pytest.fixture(params=["memory", "sqlite"])
def new_state(request, tmp_path):
    with SiteStore(tmp_path) as store:

        def empty_sqlite_state():
            SqliteCrawlState.clear(store.database)
            return sqlite_state(store)

        yield (lambda: CrawlState(CrawlPass({}, started_at=0))) if request.param == "memory" else empty_sqlite_state


KEYS = st.sampled_from("abcd")
NUMBERS = st.integers(-300, 300)
RANKS = st.builds(Rank, negated_relevance=NUMBERS, depth=NUMBERS, path_depth=NUMBERS, discovery_order=NUMBERS)
CANDIDATES = st.builds(
    Candidate, key=KEYS, url=KEYS, rank=RANKS, status=st.sampled_from(CandidateStatus), calendar_steps=NUMBERS
)


@given(steps=st.lists(CANDIDATES | KEYS, max_size=30))
def test_the_queue_agrees_with_a_dictionary_after_every_change(new_state, steps):
    candidates, expected = new_state().candidates, {}
    for step in steps:
        if isinstance(step, Candidate):
            candidates.put(step)
            expected[step.key] = step
        else:
            candidates.delete(step)
            expected.pop(step, None)
        queued = [candidate for candidate in expected.values() if candidate.status is CandidateStatus.QUEUED]
        assert [candidates.get(key) for key in "abcd"] == [expected.get(key) for key in "abcd"]
        assert set(candidates.queued()) == set(queued)
        assert (candidates.counts.total(), candidates.counts[CandidateStatus.QUEUED]) == (len(expected), len(queued))
        best = candidates.best_queued()
        if queued:
            assert best in queued
            assert best.rank == min(candidate.rank for candidate in queued)
        else:
            assert best is None


def test_candidates_may_be_changed_while_iterating(new_state):
    candidates = new_state().candidates
    for key in "abc":
        candidates.put(Candidate(key, key, Rank()))
    for candidate in candidates.queued():
        candidates.put(candidate._replace(rank=Rank(depth=candidate.rank.depth + 1)))
    assert [candidates.get(key).rank.depth for key in "abc"] == [1, 1, 1]


def test_disallowed_addresses_are_distinct_and_ordered_and_sets_are_apart(new_state):
    state = new_state()
    for url in "bab":
        state.add_disallowed_url(url)
    state.content_hashes.add("a")
    assert (state.disallowed_urls, "a" in state.content_hashes, "a" in state.read_keys) == (["b", "a"], True, False)


def test_a_page_has_one_position(new_state):
    positions = new_state().positions
    positions["a"] = 1
    positions["a"] = 2
    assert (list(positions), len(positions), positions.get("a", 0), positions.get("b", 0)) == (["a"], 1, 2, 0)


def test_the_sqlite_state_reopens_as_it_was_committed_with_started_candidates_queued(tmp_path):
    with SiteStore(tmp_path) as store:
        state = sqlite_state(store)
        state.candidates.put(Candidate("a", "a", Rank(), CandidateStatus.STARTED))
        state.add_disallowed_url("b")
        state.positions["c"] = 1
        state.progress.visits = 7
        state.commit()
        state.candidates.put(Candidate("uncommitted", "d", Rank()))
        state.progress.visits = 8
    with SiteStore(tmp_path) as store:
        state = sqlite_state(store)
        assert (state.candidates.best_queued().key, state.pages_unread, state.progress.visits) == ("a", 1, 7)
        assert (state.disallowed_urls, len(state.positions)) == (["b"], 1)


def test_the_sqlite_state_reopens_with_temporary_failures_queued_and_forgotten(tmp_path):
    failures = [FailedPage(url, "failed", "http_error") for url in "cba"]
    with SiteStore(tmp_path) as store:
        state = sqlite_state(store)
        for failure in failures:
            state.failures.append(failure)
            state.failed_urls.add(failure.url)
        state.retry_later(Candidate("b", "b", Rank(), CandidateStatus.STARTED))
        state.commit()
        state = sqlite_state(store)
        assert (state.failures, state.failed_urls) == ([failures[0], failures[2]], {"a", "c"})
        assert list(state.candidates.queued()) == [Candidate("b", "b", Rank())]
