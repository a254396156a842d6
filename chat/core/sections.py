"""Finds a summary's six sections, whatever its language and its style of heading."""

import re
from collections import defaultdict
from dataclasses import dataclass

NAMES = ("Goal", "Constraints", "Decisions", "Files", "Tool results", "Remaining work")

_TITLES = dict(
    zip(
        NAMES,
        (
            re.compile(rf"(?:(?:key|main|current|overall|relevant|important|user s) )?(?:{pattern})\b")
            for pattern in (
                r"goals?|objectives?",
                r"constraints?|rules|requirements",
                r"decisions?",
                r"files?|artifacts?",
                r"tools? (?:call )?(?:results?|outputs?)|tools$",
                r"remaining|next steps|open (?:tasks|items|work)|to ?do",
            )
        ),
        strict=True,
    )
)
_LEAD = r"\s{0,3}(?P<lead>[-*•]\s+|\d{1,2}[.)、]\s*)?"
_STYLES = {
    "hash": re.compile(r"\s{0,3}(?P<lead>#{1,6})\s*(?P<title>[^#:：][^:：]{0,70})(?:[:：](?P<rest>.*))?"),
    "bold": re.compile(
        _LEAD + r"(?:[^\w\s*]{1,3}\s)?(?:\*\*|__|【|\[)(?P<title>.{1,60}?)(?:\*\*|__|】|\])(?P<rest>.*)"
    ),
    "tag": re.compile(r"\s*<(?P<lead>h[1-6])>(?P<title>.{1,60}?)</h[1-6]>(?P<rest>.*)"),
    "colon": re.compile(_LEAD + r"(?P<title>[^:：.。]{1,40})[:：](?!//)(?P<rest>.*)"),
    "bare": re.compile(r"\s{0,3}(?P<lead>\d{1,2}[.)、]\s*)?(?P<title>[^-*•\s][^:：.。!?]{0,40})(?P<rest>)"),
}
_UNDERLINED = re.compile(r"^(\w[^\n.。]{0,40})\r?\n(?:={3,}|-{3,})[ \r]*$", re.MULTILINE)
_RULER = re.compile(r"\s*(?:[-=_*]{3,}|```\w*)\s*")
_ENGLISH = frozenset(["the", "and", "of", "with", "that", "this", "are", "for", "from", "it", "none", "you"])


@dataclass(frozen=True, slots=True)
class _Heading:
    line: int
    style: str
    lead: str
    """The heading's level, or its kind of list marker."""
    title: str
    rest: str

    @property
    def name(self) -> str | None:
        if self.style == "bare" and len(self.title.split()) > 3:
            return None
        return next((name for name, pattern in _TITLES.items() if pattern.match(self.title)), None)


def find_sections(text: str) -> dict[str, str]:
    """The body of each section that is there, under its name in `NAMES`."""
    lines = [line for line in _UNDERLINED.sub(r"## \1", text).splitlines() if not _RULER.fullmatch(line)]
    by_style = defaultdict(list)
    for number, line in enumerate(lines):
        if heading := _heading(number, line):
            by_style[heading.style, heading.lead].append(heading)
    # The dominant style is asked first, so that "Files: none" in a body is not taken for a heading.
    styles = sorted(by_style.values(), key=lambda style: -len({heading.name for heading in style} - {None}))
    named: dict[str, _Heading] = {}
    for style in styles:
        for heading in style:
            if heading.name and (style is styles[0] or heading.lead != "-"):
                named.setdefault(heading.name, heading)
    if len(named) < 4 and not is_english(text):
        named = _translated(by_style) or named
    ordered = sorted(named.items(), key=lambda item: item[1].line)
    ends = [*(heading.line for _, heading in ordered[1:]), len(lines)]
    return {
        name: "\n".join([heading.rest.lstrip(" :：*"), *lines[heading.line + 1 : end]]).strip()
        for (name, heading), end in zip(ordered, ends, strict=False)
    }


def _heading(number: int, line: str) -> _Heading | None:
    for style, pattern in _STYLES.items():
        if match := pattern.fullmatch(line.rstrip()):
            title = " ".join(re.findall(r"[^\W\d_]+", match["title"].casefold()))
            lead = re.sub(r"[*•]", "-", re.sub(r"\d+[.)、]", "1", match["lead"] or "")).strip()
            return _Heading(number, style, lead, title, match["rest"] or "") if title else None
    return None


def _translated(by_style: dict[tuple[str, str], list[_Heading]]) -> dict[str, _Heading]:
    """Six different headings in one style are the six sections, in the order that was asked for."""
    for style in sorted(by_style, key=lambda style: (list(_STYLES).index(style[0]), style[1])):
        distinct = {heading.title: heading for heading in reversed(by_style[style])}
        if len(distinct) >= len(NAMES) and style != ("bare", ""):
            return dict(zip(NAMES, sorted(distinct.values(), key=lambda heading: heading.line), strict=False))
    return {}


def is_english(text: str) -> bool:
    words = re.findall(r"\w+", text.casefold())
    return sum(word in _ENGLISH for word in words) > len(words) * 0.08
