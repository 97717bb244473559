"""The paces and the quota that the three processes share, and whether the servers saw them kept."""

from daedra.models.pace import Pace
from daedra.models.quota import Quota
from daedra.settings import backend_variable
from tests.support.web import KEYLESS

from . import web

PACES = dict.fromkeys(KEYLESS, Pace(10, 1)) | {
    web.HEALTHY: Pace(100_000, 1),
    # These two are slow enough for the site readers to reach them.
    "github-reader": Pace(2, 1),
    "stackexchange": Pace(2, 1),
}
#: Its searches and its site reader spend one quota.
WITH_QUOTA = "stackexchange"
# Between taking a token and reaching the server, a request may wait for a processor.
ARRIVAL_JITTER = 0.5


def quota_for(calls):
    """Small enough to run out during the soak."""
    return Quota(max(40, calls // 40), "day")


def variables(calls):
    rates = {backend_variable(name, "RATE"): str(pace) for name, pace in PACES.items()}
    return rates | {backend_variable(WITH_QUOTA, "QUOTA"): str(quota_for(calls))}


def find_breaches(arrivals, calls, started_at, ended_at):
    """`arrivals` has the times at which each service was asked. The other two are Unix times."""
    for name, pace in PACES.items():
        if pace_exceeded(arrivals.get(name, []), pace):
            yield f"BROKEN pace of {name}"
    sent, allowed = len(arrivals.get(WITH_QUOTA, [])), allowed_by(quota_for(calls), started_at, ended_at)
    print(f"Quota of {WITH_QUOTA}: {sent} requests of the {allowed} that were allowed")
    if sent > allowed:
        yield f"BROKEN quota of {WITH_QUOTA}"


def pace_exceeded(times, pace):
    """Whether some span of time saw more requests than the burst and the rate allow."""
    rate = pace.requests / pace.seconds
    allowed_burst = pace.requests + ARRIVAL_JITTER * rate
    # A request's lead is how many requests ahead of the steady rate it is. A burst is a rise of that lead.
    smallest_lead = float("inf")
    for count, arrived_at in enumerate(sorted(times)):
        lead = count - arrived_at * rate
        smallest_lead = min(smallest_lead, lead)
        if lead - smallest_lead + 1 > allowed_burst:
            return True
    return False


def allowed_by(quota, started_at, ended_at):
    """Half of a quota is there at once, and the rest comes evenly over its period."""
    start, end = quota.period_at(ended_at)
    at_once = quota.requests // 2
    released = int((quota.requests - at_once + 1) * (ended_at - start) / (end - start))
    of_earlier_period = quota.requests if started_at < start else 0
    return of_earlier_period + at_once + released
