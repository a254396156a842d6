"""The rules of a conversation as a plain library: no Django and no I/O."""
