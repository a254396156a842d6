"""Every way a conversation leaves or comes back."""
