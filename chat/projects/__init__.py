"""Projects and saved prompts."""
