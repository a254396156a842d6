"""Changes to a conversation that touch several of its parts."""
