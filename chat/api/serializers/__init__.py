"""The shapes that REST and the websocket take and show."""
