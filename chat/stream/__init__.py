"""Events, their fan-out, and the websocket."""
