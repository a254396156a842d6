"""Deterministic checks that stand between a model's text and a conversation's memory."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from chat.core.sections import NAMES, find_sections
from chat.core.substance import lack_of_substance
from chat.core.summary_prompt import WORDING
from chat.core.tokens import estimate_text, head_within

_SPEAKER = re.compile(r"(?:\*\*)?(user|assistant|human|tool result)(?:\*\*)?:", re.IGNORECASE)
_REFUSAL = re.compile(
    r"\W*(?:i['’]?m (?:sorry|unable|not able)|i am (?:sorry|unable|not able)|sorry\b|i apologi[sz]e|as an ai"
    r"|i (?:can['’]?t|cannot|won['’]t) (?:help|assist|summari[sz]e|provide|comply|do that)"
    r"|lo siento|no puedo|(?:je suis )?désolée?|je ne peux pas|es tut mir leid|ich kann (?:\w+ ){0,3}nicht"
    r"|desculpe|não posso|mi dispiace|üzgünüm|извините|к сожалению, я|я не могу"
    r"|很?抱歉|对不起|我无法|申し訳|죄송|عذرا|آسف|क्षमा)",
    re.IGNORECASE,
)
_DANGLING = re.compile(r"(?:[,，、(]|\b(?:and|and then|or|but|the|of|because|which))\Z")
_SHINGLE = 40


@dataclass(frozen=True, slots=True)
class Verdict:
    name: str
    passed: bool
    detail: str


def judge(
    text: str,
    *,
    transcript: str,
    source_tokens: int,
    limit: int,
    finish_reason: str = "stop",
    previous: str = "",
) -> list[Verdict]:
    """Runs every gate but the one on facts, which repairs and never rejects.

    The summary is of `transcript`, which it must not echo, and of the `previous` summary, which it may.
    `source_tokens` is the size of all that it would replace.
    """
    size = estimate_text(text)
    ending = _cut_off(text, finish_reason)
    text = head_within(text, 2 * limit)  # an oversized text fails anyway, and must not cost much
    sections = find_sections(text)
    faults = {
        "sections": (_missing(sections), "All six sections are there."),
        "complete": (ending, "It was not cut off."),
        "not_refusal": (_refusal(text, sections), "It is not a refusal."),
        "not_echo": (_echo(text, sections, WORDING + transcript), "It does not copy the conversation."),
        "not_loop": (_loop(text, sections), "It does not repeat itself."),
        "substance": (
            lack_of_substance(list(sections.values()) or [text], f"{previous}\n{transcript}"),
            "It says something of its own.",
        ),
    }
    return [
        *(Verdict(name, not fault, fault or fine) for name, (fault, fine) in faults.items()),
        Verdict(
            "smaller", size < source_tokens * 0.9, f"About {size:,} tokens in place of {source_tokens:,}."
        ),
        Verdict("fits", size <= limit, f"About {size:,} tokens, and a summary may take {limit:,}."),
    ]


def _missing(sections: Mapping[str, str]) -> str:
    if missing := [name for name in NAMES if name not in sections]:
        return f"Missing: {', '.join(missing)}."
    return "" if any(sections.values()) else "The sections are empty."


def _cut_off(text: str, finish_reason: str) -> str:
    if finish_reason == "length":
        return "The model reached its output limit."
    if finish_reason == "content_filter":
        return "The provider's content filter stopped it."
    if text.count("```") % 2 or _DANGLING.search(text.rstrip()[-20:]):
        return "It stops in the middle of a sentence or a code block."
    return ""


def _refusal(text: str, sections: Mapping[str, str]) -> str:
    refused = [name for name, body in sections.items() if _REFUSAL.match(body)]
    if "Goal" in refused or len(refused) > 2 or (not sections and _REFUSAL.match(text)):
        return "The model declined to summarise."
    return ""


def _lines(text: str) -> list[str]:
    return [stripped for line in text.splitlines() if (stripped := line.strip(" \t-*•>"))]


def _echo(text: str, sections: Mapping[str, str], transcript: str) -> str:
    speakers = [match[1].lower() for line in text.splitlines() if (match := _SPEAKER.match(line))]
    if len(speakers) > 2 and set(speakers) != {"tool result"}:
        return "It is a transcript, not a summary."
    # Rules, paths and results are meant to be quoted word for word.
    own = [sections.get(name, "") for name in ("Goal", "Decisions", "Remaining work")] if sections else [text]
    lines = _lines("\n".join(own))
    copied = sum(len(line) for line in lines if len(line) > 20 and line in transcript)
    if copied > 200 and copied > 0.8 * sum(map(len, lines)):
        return "Most of it is copied from the request."
    return ""


def _loop(text: str, sections: Mapping[str, str]) -> str:
    bodies = list(sections.values())
    # "None." may fill every section; a whole sentence, in any language, may not.
    if len(bodies) == len(NAMES) and len(set(bodies)) == 1 and len(bodies[0].encode()) > 45:
        return "Every section says the same."
    for body in bodies or [text]:
        repeats = Counter(line for line in _lines(body) if estimate_text(line) > 4)
        if (most := max(repeats.values(), default=0)) > 3:
            return f"One line comes {most} times."
        shingles = len(body) - _SHINGLE
        if shingles > 200 and len({body[i : i + _SHINGLE] for i in range(shingles)}) < shingles * 0.2:
            return "The same words come again and again."
    return ""
