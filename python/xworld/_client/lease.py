"""Keeps a remote batch while its learner pauses, even if the stream has dropped meanwhile."""

import contextlib
import threading
from typing import Any

import grpc

from xworld import _messages as pb
from xworld._client.endpoint import Endpoint

_RENEW = "/xworld.v1.Environment/Renew"
_RENEWALS_PER_LEASE = 5
_SHORTEST_PERIOD = 0.1
_TIMEOUT = 20


def keep_renewing(endpoint: Endpoint, batch: str, lease_seconds: float) -> threading.Event:
    """Renews a batch's or a job's lease on a thread, until the returned event is set."""
    stop = threading.Event()
    request = pb.RenewRequest(batch=batch).SerializeToString()
    period = max(lease_seconds / _RENEWALS_PER_LEASE, _SHORTEST_PERIOD)

    def renew() -> None:
        while not stop.wait(period):
            # The env's next call reports whatever is wrong.
            with contextlib.suppress(grpc.RpcError), endpoint.open() as channel:
                call: Any = channel.unary_unary(_RENEW)
                call(request, _TIMEOUT, endpoint.metadata)

    threading.Thread(target=renew, name="xworld lease", daemon=True).start()
    return stop
