"""The ledger of messages, its tree of versions, and who may reach it."""
