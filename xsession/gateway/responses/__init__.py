"""OpenAI Responses, as clients speak it to the gateway."""
