"""Follow a dashboard's script runs through its WebSocket messages.

The page cannot tell: its state stays "notRunning" from a click until the server's first reply.
"""

import time
from functools import cache

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

# Streamlit does not answer the request of a fragment that it has removed in the meantime.
_FRAGMENT_REPLY_TIMEOUT_SECONDS = 10


class ScriptRunTracker:
    """Knows whether a run is requested or in progress. Polls count only while they run."""

    def __init__(self):
        self._request = None
        self._request_time = 0
        self._is_running = False

    @property
    def is_idle(self):
        is_dropped = (
            self._request is not None
            and self._request.fragment_id
            and time.monotonic() - self._request_time > _FRAGMENT_REPLY_TIMEOUT_SECONDS
        )
        return not self._is_running and (self._request is None or is_dropped)

    def observe_socket(self, socket):
        self._request, self._is_running = None, False
        socket.on("framesent", self._record_request)
        socket.on("framereceived", self._record_response)

    def _record_request(self, payload):
        message = BackMsg.FromString(payload)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self._request, self._request_time = message.rerun_script, time.monotonic()

    def _record_response(self, payload):
        message = ForwardMsg.FromString(payload)
        if message.HasField("new_session"):
            self._is_running = True
            fragment_ids = message.metadata.run.fragment_ids
            if not fragment_ids or (self._request and self._request.fragment_id in fragment_ids):
                self._request = None
        elif message.HasField("script_finished"):
            self._is_running = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN


@cache
def get_run_tracker(page):
    """Return the tracker of a Playwright page. It sees the connections opened after this call."""
    tracker = ScriptRunTracker()
    page.on("websocket", tracker.observe_socket)
    return tracker
