"""The websocket of a conversation."""
