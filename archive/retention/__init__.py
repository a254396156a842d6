"""The tables of policies, reviews and holds."""
