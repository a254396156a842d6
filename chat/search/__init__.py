"""Full-text search over the titles and messages of live conversations."""
