WEATHER = {
    "type": "function",
    "function": {
        "name": "weather",
        "strict": True,
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}},
    },
}


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


def ask(client, *messages, stream=False, **options):
    """The whole completion, however it came."""
    options = {"model": "Scripted", "messages": messages, **options}
    if not stream:
        return client.chat.completions.create(**options)
    with client.chat.completions.stream(**options, stream_options={"include_usage": True}) as events:
        return events.get_final_completion()


def said(completion):
    return completion.choices[0].message.content
