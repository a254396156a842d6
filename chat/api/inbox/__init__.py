"""The caller's notifications: over REST, and their count over a socket."""
