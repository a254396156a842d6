"""The phrases that signal each cue, by language. `chat.core.rules.cues` gives the notation."""

from chat.core.rules.languages import ar, de, en, es, fr, hi, it, ja, ko, others, pt, ru, tr, zh

LANGUAGES: dict[str, dict[str, str]] = {
    module.__name__.rpartition(".")[2]: module.CUES
    for module in (ar, de, en, es, fr, hi, it, ja, ko, pt, ru, tr, zh)
} | others.CUES

# Written without spaces between words.
UNSPACED = frozenset({"zh", "ja", "th"})

# The main verb comes last, so the start of a sentence does not settle what kind it is.
VERB_LAST = frozenset({"ja", "ko", "tr", "hi", "fa"})

# The first script found in a sentence decides, since Latin names turn up in every language.
BY_SCRIPT: list[tuple[str, tuple[str, ...]]] = [
    ("[ぁ-ヺ]", ("ja",)),
    ("[가-힣]", ("ko",)),
    ("[一-鿿]", ("zh",)),
    ("[а-я]{2}", ("ru", "uk")),
    ("[ء-ي]", ("ar", "fa")),
    ("[अ-ह]", ("hi",)),
    ("[א-ת]", ("he",)),
    ("[ά-ώ]{2}", ("el",)),
    ("[ก-ฮ]", ("th",)),
    ("[ğış]", ("tr",)),
    ("", ("en", "es", "fr", "de", "pt", "it", "tr", "nl", "sv", "pl", "id", "vi")),
]
