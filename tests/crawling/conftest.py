from functools import partial

import pytest

from tests.crawling.site import Site


@pytest.fixture
def site(serve):
    return partial(Site, serve)
