"""The websockets of a conversation and of a session."""
