"""The phrases that signal each cue, by language. `chat.core.rules.cues` gives the notation."""

from chat.core.rules.languages import en

LANGUAGES: dict[str, dict[str, str]] = {"en": en.CUES}
UNSPACED = frozenset({"zh", "ja", "th"})
BY_SCRIPT: list[tuple[str, tuple[str, ...]]] = [("", ("en",))]
