"""The jobs that move a conversation's rows out, back, or away for good."""
