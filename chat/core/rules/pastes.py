"""Tell the sentences that a user typed from those pasted in with them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from chat.core.rules.cues import QUOTED, Reading, language_of, normalise, read
from chat.core.rules.scoring import THRESHOLD, score
from chat.core.rules.sentences import Passage, mask_quotations, sentences

# Past this many characters outside fences and block quotes a message is a document, and only its two
# ends are read. That also bounds the work.
LONGEST_TYPED = 8000
_EDGE = 1500
_LONGEST_SENTENCE = 600

_BLOCK = "\ufffc"  # stands in for a fenced or quoted block
_FENCE = re.compile(
    r"(`{3,9}+|~{3,9}+|\"\"\"|''')(?s:.*?)(?:\1|\Z)"
    r"|<([a-z_]{3,20})>(?:[^<]*+</\2>|\r?\n(?s:.*?)(?:</\2>|\Z))"
    r"|^[ \t]*+>.*+(?:\n[ \t]*+>.*+)*+",
    re.MULTILINE,
)
_PARAGRAPH_END = re.compile(r"\n[ \t\r]*\n\s*|\Z")
_RULER = re.compile(r"^[ \t]*(?:[-=_*]{3,}|[-=]{2,} ?[^\n]{1,40}[-=]{2,})[ \t\r]*$", re.MULTILINE)
_MACHINE_LINE = re.compile(
    r"^(?:(?: {4}|\t)(?![ \t]*(?:[-*•]|\d+[.)]) )"
    r"|\[?\d{4}[-/]\d\d[-/]\d\d[ T]\d|\[?\d\d:\d\d:\d\d|\[\d\d?:\d\d"
    r"|\W?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|Traceback)\b|[\w.]{0,60}(?:Error|Exception|Warning):"
    r"|(?:error|warning|fatal)(?:\[\w+\])?:|npm (?:ERR|WARN)|//|/\*|\$ |>>> |\||[{}<]"
    r"|(?:def|class|function) \w+[(:]|[\w.]+ ?= ?\S+$|.*(?:[{}]|\);)\r?$).*",
    re.MULTILINE,
)
_MAIL_HEADER = re.compile(
    r"(?i:from|subject|de|asunto|objet|von|betreff|assunto|oggetto"
    r"|от|тема|konu|发件人|主题|件名|差出人|제목) ?[:：]"
)
_COLON = re.compile(r":(?=\s|$)|：")


@dataclass(frozen=True)
class Sentence:
    passage: Passage
    reading: Reading
    listed: bool = False  # under a heading such as "My rules:"

    @property
    def asked(self) -> bool:
        return self.passage.masked.rstrip("!！)* ").endswith(("?", "？", "؟"))


def typed_sentences(text: str) -> Iterator[Sentence]:
    text = _FENCE.sub(f"\n\n{_BLOCK}\n\n", text)
    if len(text) <= LONGEST_TYPED:
        yield from _outside_pastes(_paragraphs(text))
        return
    # The sentence at each cut is a fragment.
    head = [paragraph for paragraph in _paragraphs(text[:_EDGE]) if paragraph]
    tail = [paragraph for paragraph in _paragraphs(text[-_EDGE:]) if paragraph]
    if head:
        opening = head[0] if len(head) > 1 else head[0][:-1][:2]
        if _speaks_to_assistant(opening):
            yield from _outside_pastes([opening])
    if tail:
        closing = tail[-1] if len(tail) > 1 else tail[-1][1:][-1:]
        if _speaks_to_assistant(closing):
            yield from _outside_pastes([closing])


def _paragraphs(text: str) -> list[list[Sentence]]:
    """A paragraph with no sentences marks where a block, code or a log was."""
    whole = mask_quotations(text)
    masked = _MACHINE_LINE.sub(lambda line: _BLOCK * len(line[0]), _between_rulers(whole.masked))
    whole = Passage(text, masked)
    usual = language_of(normalise(masked.replace(_BLOCK, "")[:400]))
    paragraphs: list[list[Sentence]] = []
    start = 0
    for gap in _PARAGRAPH_END.finditer(masked):
        paragraph: list[Sentence] = []
        for passage in sentences(whole.cut(start, gap.start())):
            if not passage.masked.strip(_BLOCK + QUOTED + "。"):
                paragraphs += [paragraph, []] if paragraph else [[]]
                paragraph = []
            elif len(passage.text) <= _LONGEST_SENTENCE:
                paragraph.append(Sentence(passage, read(passage.masked, usual)))
        if paragraph:
            paragraphs.append(paragraph)
        start = gap.end()
    return paragraphs


def _between_rulers(masked: str) -> str:
    rulers = list(_RULER.finditer(masked))
    if len(rulers) < 2:
        return masked
    start, end = rulers[0].start(), rulers[-1].end()
    return masked[:start] + _BLOCK * (end - start) + masked[end:]


def _outside_pastes(paragraphs: list[list[Sentence]]) -> Iterator[Sentence]:
    pasted: int | None = None  # sentences of the open paste so far
    in_letter = signed = listed = False
    for number, paragraph in enumerate(paragraphs):
        last = number == len(paragraphs) - 1
        if not paragraph:
            pasted = pasted or None  # a block straight after "here it is:" was the paste
        elif pasted and not in_letter and (signed or _resumes(paragraph, last=last, first=number <= 2)):
            pasted = None
        signed = False
        for place, sentence in enumerate(paragraph):
            if pasted and last and not in_letter and _breaks_in(sentence):
                pasted = None
            if not pasted and _opens_letter(sentence, paragraphs[number:]):
                pasted, in_letter = 0, _is_signed(paragraphs[number:])
            if pasted is not None:
                pasted += 1
                if _signs_off(sentence):
                    in_letter, signed = (
                        False,
                        place < len(paragraph) - 1 or not sentence.passage.text.endswith(","),
                    )
                continue
            colon = _COLON.search(sentence.passage.masked)
            lead = sentence
            if colon:
                passage = sentence.passage.cut(0, colon.end())
                lead = Sentence(passage, read(passage.masked, sentence.reading.language))
            rest = sentence.passage.masked[len(lead.passage.masked) :].strip()
            if _introduces_paste(lead, colon=bool(colon), alone=not rest, ends=place == len(paragraph) - 1):
                pasted = None if rest.startswith(QUOTED) else int(bool(rest))
                yield lead
            elif colon and not rest and "heading" in lead.reading.cues:
                listed = True
            else:
                yield Sentence(sentence.passage, sentence.reading, listed)
                listed = listed and place < len(paragraph) - 1


def _introduces_paste(lead: Sentence, *, colon: bool, alone: bool, ends: bool) -> bool:
    cues = lead.reading.cues
    if not colon:
        return {"document", "presenting"} <= cues and ends
    if "source" in cues:
        return True
    if "heading" in cues:
        return False
    if "document" in cues and cues & {"presenting", "task", "request"}:
        return True
    if alone:
        return "document" in cues or score(lead.reading) < THRESHOLD
    return "task" in cues or ("document" in cues and "past" in cues)


def _opens_letter(sentence: Sentence, rest: list[list[Sentence]]) -> bool:
    text = sentence.passage.masked
    if _MAIL_HEADER.match(text):
        return True
    return "greeting" in sentence.reading.cues and len(text) < 40 and _is_signed(rest)


def _is_signed(paragraphs: list[list[Sentence]]) -> bool:
    return any(_signs_off(sentence) for paragraph in paragraphs for sentence in paragraph)


def _signs_off(sentence: Sentence) -> bool:
    return "signoff" in sentence.reading.cues and len(sentence.passage.text) < 45


def _resumes(paragraph: list[Sentence], *, last: bool, first: bool) -> bool:
    """Whether a paragraph after pasted text is the user again."""
    if "aside" in paragraph[0].reading.cues:
        return True
    return last and (_speaks_to_assistant(paragraph) or (first and len(paragraph) == 1))


def _breaks_in(sentence: Sentence) -> bool:
    """Whether the user carries on in the paste's own paragraph."""
    cues = sentence.reading.cues
    return bool(cues & {"aside", "request"}) or sentence.asked or {"task", "pointing"} <= cues


def _speaks_to_assistant(paragraph: list[Sentence]) -> bool:
    for sentence in paragraph:
        cues = sentence.reading.cues
        if sentence.asked or cues & {"aside", "request", "task", "me", "taste"}:
            return True
        if "form" in cues and cues & {"manner", "ban", "standing", "always", "limit", "polite"}:
            return True
    return False
