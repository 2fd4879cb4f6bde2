"""Simulate a slow connection between Chromium and the dashboard."""

from contextlib import contextmanager

from streamlit.proto.BackMsg_pb2 import BackMsg

from helpers.servers import wait_until


class WebSocketProxy:
    """Forwards the WebSocket messages of `page`, which must not have opened the dashboard yet."""

    def __init__(self, page):
        self._page = page
        self._poll_count = 0
        self._delayed_responses = None
        page.clock.install()
        page.route_web_socket("**/_stcore/stream", self._connect_client)

    @contextmanager
    def delay_responses(self):
        """Deliver the server's messages only when the block ends."""
        self._delayed_responses = responses = []
        yield
        while responses:
            self._client.send(responses.pop(0))
        self._delayed_responses = None

    def wait_for_poll(self):
        """Advance the page's clock until it requests a periodic rerun of a fragment."""
        previous_count = self._poll_count

        def has_polled():
            self._page.clock.fast_forward(1000)
            self._page.wait_for_timeout(100)  # Playwright dispatches events only during a call.
            return self._poll_count > previous_count

        wait_until(has_polled, poll_seconds=0)

    def _connect_client(self, client):
        self._client, self._server = client, client.connect_to_server()
        client.on_message(self._forward_request)
        self._server.on_message(self._forward_response)

    def _forward_request(self, message):
        self._server.send(message)
        if BackMsg.FromString(message).rerun_script.is_auto_rerun:
            self._poll_count += 1

    def _forward_response(self, message):
        if self._delayed_responses is None:
            self._client.send(message)
        else:
            self._delayed_responses.append(message)
