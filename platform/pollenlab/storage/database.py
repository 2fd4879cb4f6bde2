"""Keep a connection pool usable across a restart of its database server."""

import time
from typing import Any

from sqlalchemy import Engine, QueuePool, event

_RECONNECT_TIMEOUT_SECONDS = 120
_RETRY_INTERVAL_SECONDS = 1


def enable_connection_retries(engine: Engine) -> None:
    """Make `engine` retry a failed connection attempt for up to two minutes.

    Use it with `pool_pre_ping`, which replaces stale connections. Attempts are retried only after
    one has succeeded, because a server that never accepted a connection indicates a wrong URL.
    """
    has_connected = isinstance(engine.pool, QueuePool) and engine.pool.checkedin() > 0

    @event.listens_for(engine, "do_connect")
    def connect_with_retries(dialect: Any, _record: Any, args: Any, kwargs: Any) -> Any:
        nonlocal has_connected
        deadline = time.monotonic() + _RECONNECT_TIMEOUT_SECONDS
        while True:
            try:
                connection = dialect.connect(*args, **kwargs)
            except dialect.loaded_dbapi.OperationalError:
                if not has_connected or time.monotonic() >= deadline:
                    raise
                time.sleep(_RETRY_INTERVAL_SECONDS)
            else:
                has_connected = True
                return connection
