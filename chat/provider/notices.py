"""What the user is told when a call had to differ from what was asked."""

from collections.abc import Sequence

from chat.provider.adapter import Notice

OUTPUT_LIMIT = Notice(
    "output_limit",
    "The model reached its output limit, which counts reasoning and tool calls too. Raise the "
    "profile's output limit (max_output_tokens), or lower the reasoning effort.",
)
REASONING_OFF_FOR_TOOLS = Notice(
    "reasoning_off",
    "Over Chat Completions this model cannot both reason and use tools, so the reasoning effort was not "
    "applied. Set the profile's protocol to responses to have both.",
)
PICTURES_SHRUNK = Notice("images_shrunk", "Pictures were sent smaller, to fit the endpoint's limit on size.")


def pictures_left_out(count: int) -> Notice:
    which = "One picture was" if count == 1 else f"{count} pictures, the oldest first, were"
    return Notice(
        "images_left_out",
        f"{which} left out to fit the endpoint's limits, and the model was told. "
        "Attach a picture again to ask about it.",
    )


def tools_left_out(names: Sequence[str], reason: str) -> Notice:
    listed = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
    return Notice("tools_left_out", f"The model was not offered {listed}: {reason}.")


def setting_ignored(setting: str) -> Notice:
    return Notice("setting_ignored", f"This model does not take {setting}, so it answered without.")


def prompt_cut(window: int) -> Notice:
    return Notice(
        "prompt_cut",
        "The model's server dropped part of the conversation without an error, so this answer may have "
        f"missed rules or earlier messages. Its window is now taken to be {window:,} tokens, and later "
        "requests will fit it: ask again for an answer that has them. On Ollama, OLLAMA_CONTEXT_LENGTH "
        "raises the window.",
    )


def smaller_window(window: int) -> Notice:
    return Notice(
        "window_learned",
        f"The model's server runs it with a window of {window:,} tokens, less than the profile says, so "
        "requests now fit that. On Ollama, OLLAMA_CONTEXT_LENGTH raises it.",
    )
