"""OpenAI Chat Completions, as clients speak it to the gateway."""
