"""Tell the sentences that a user typed from those pasted in with them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from chat.core.rules.cues import QUOTED, Reading, read
from chat.core.rules.sentences import Passage, mask_quotations, sentences

# Past this many characters or lines outside fences and block quotes a message is a document, and only its two
# ends are read. That also bounds the work.
_LONGEST_TYPED = 8000
_MOST_LINES = 400
_LONGEST_UNADDRESSED = 2000  # past this, so is a message that hardly speaks to the assistant
_EDGE = 1500
_LONGEST_SENTENCE = 600

_BLOCK = "\ufffc"  # stands in for a fenced or quoted block
# Each starts with a literal, which the engine finds in megabytes far faster than it tries alternatives.
_BLOCKS = [
    re.compile(r"```(`{0,6})(?s:.*?)(?:```\1|\Z)"),
    *(re.compile(rf"{mark}(?s:.*?)(?:{mark}|\Z)") for mark in ("~~~", '"""', "'''")),
    re.compile(r"<([a-z_]{3,20})>(?:[^<]*</\1>|\r?\n(?s:.*?)(?:</\1>|\Z))"),
    re.compile(r"\n {0,3}>(?s:.*?)(?=\n(?! {0,3}>)|\Z)"),
]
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
_INSTRUCTING = {"lasting", "always", "ban", "manner"}
_COLON = re.compile(r":(?=\s|$)|：")


@dataclass(frozen=True, slots=True)
class Sentence:
    passage: Passage
    reading: Reading
    listed: bool = False  # under a heading such as "My rules:"

    @property
    def item(self) -> bool:
        return self.passage.item

    @property
    def asked(self) -> bool:
        return self.passage.masked.rstrip("!！)* ").endswith(("?", "？", "؟"))

    @property
    def asks_for_work(self) -> bool:
        return bool(self.reading.cues & {"task", "request"})

    @property
    def asks(self) -> bool:
        return self.asked or self.asks_for_work or "question" in self.reading.cues


Paragraph = list[Sentence]


def typed_sentences(text: str) -> tuple[list[Sentence], bool]:
    """The user's own sentences, and whether the message holds anything else."""
    text = "\n" + text.removeprefix("\ufeff")
    for block in _BLOCKS:
        text = block.sub(f"\n\n{_BLOCK}\n\n", text)
    text = text.strip("\r\n").rstrip()
    if len(text) > _LONGEST_TYPED or text.count("\n") > _MOST_LINES:
        return list(_at_the_ends(_paragraphs(text[:_EDGE]), _paragraphs(text[-_EDGE:]))), True
    paragraphs = _paragraphs(text)
    typed = list(_outside_pastes(paragraphs))
    if len(text) > _LONGEST_UNADDRESSED and not any(sentence.listed for sentence in typed):
        addressed = [each for each in typed[1:-1] if _is_addressed(each)]
        typed[1:-1] = addressed if 4 * len(addressed) < len(typed) else typed[1:-1]
    return typed, not all(paragraphs) or len(typed) < sum(map(len, paragraphs)) - 1


def _at_the_ends(head: list[Paragraph], tail: list[Paragraph]) -> Iterator[Sentence]:
    """The user's words around a document: with no blank line between, its outermost sentences."""
    opening = [head[0] if len(head) > 1 else [*filter(_is_addressed, head[0][:-1][:2])]] if head else []
    closing = [tail[-1] if len(tail) > 1 else tail[-1][1:][-1:]] if tail else []
    for paragraph in opening + closing:
        if any(map(_is_addressed, paragraph)):
            yield from _outside_pastes([paragraph])


def _paragraphs(text: str) -> list[Paragraph]:
    """A paragraph with no sentences marks where a block, code or a log was."""
    whole = mask_quotations(text)
    masked = _MACHINE_LINE.sub(lambda line: _BLOCK * len(line[0]), _between_rulers(whole.masked))
    whole = Passage(text, masked)
    paragraphs: list[Paragraph] = []
    start = 0
    for gap in _PARAGRAPH_END.finditer(masked):
        paragraph: Paragraph = []
        for passage in sentences(whole.cut(start, gap.start())):
            if not passage.masked.strip(_BLOCK + QUOTED + "。"):
                paragraphs += [paragraph, []] if paragraph else [[]]
                paragraph = []
            elif len(passage.text) <= _LONGEST_SENTENCE:
                paragraph.append(Sentence(passage, read(passage.masked)))
                if _presents_document(paragraph[-1]) and _ends_its_line(passage, text):
                    paragraphs.append(paragraph)
                    paragraph = []
        if paragraph:
            paragraphs.append(paragraph)
        start = gap.end()
    return paragraphs


def _ends_its_line(passage: Passage, text: str) -> bool:
    return passage.text[-1] in ".。" and text.startswith(("\n", "\r\n"), passage.start + len(passage.text))


def _between_rulers(masked: str) -> str:
    rulers = list(_RULER.finditer(masked))
    if len(rulers) < 2:
        return masked
    start, end = rulers[0].start(), rulers[-1].end()
    return masked[:start] + _BLOCK * (end - start) + masked[end:]


def _outside_pastes(paragraphs: list[Paragraph]) -> Iterator[Sentence]:
    pasted: int | None = None  # how many sentences the open paste has so far
    in_letter = signed = listed = False
    last_signed = max(
        (n for n, paragraph in enumerate(paragraphs) if any(map(_signs_off, paragraph))), default=-1
    )
    for number, paragraph in enumerate(paragraphs):
        last = number == len(paragraphs) - 1
        if not paragraph:
            pasted = pasted or None  # a block straight after "here it is:" was the paste
        elif pasted and not in_letter and (signed or _resumes(paragraph, last=last)):
            pasted = None
        elif pasted is None and number and _is_announced(paragraph, paragraphs[number - 1]):
            pasted = 0
        signed = False
        for sentence in paragraph:
            final = sentence is paragraph[-1]
            if pasted and last and not in_letter and _breaks_in(sentence, final=final):
                pasted = None
            if not pasted and _opens_letter(sentence, signed_later=number <= last_signed):
                pasted, in_letter = 0, number <= last_signed
            if pasted is not None:
                pasted += 1
                if _signs_off(sentence):
                    in_letter, signed = False, True
                continue
            lead, rest = _at_colon(sentence)
            if rest is not None and _introduces_paste(lead, alone=not rest):
                pasted = None if rest.startswith(QUOTED) else int(bool(rest))
                yield lead
            elif rest == "" and "heading" in lead.reading.cues:
                listed = True
            else:
                yield replace(sentence, listed=listed and not sentence.asked)
                listed = listed and not final


def _at_colon(sentence: Sentence) -> tuple[Sentence, str | None]:
    """What leads up to the first colon, and what follows it: None if there is no colon."""
    colon = _COLON.search(sentence.passage.masked)
    if not colon:
        return sentence, None
    lead = sentence.passage.cut(0, colon.end())
    return Sentence(lead, read(lead.masked)), sentence.passage.masked[colon.end() :].strip()


def _introduces_paste(lead: Sentence, *, alone: bool) -> bool:
    cues = lead.reading.cues
    if "heading" in cues or (not alone and cues & _INSTRUCTING):
        return False
    if "source" in cues:
        return True
    if "aside" in cues and not cues & {"document", "pointing"}:
        return False
    if alone:
        return "document" in cues or not cues & {"lasting", "always", "taste"}
    return lead.asks_for_work or ("document" in cues and bool(cues & {"presenting", "moment"}))


def _presents_document(sentence: Sentence) -> bool:
    cues = sentence.reading.cues
    return {"document", "presenting"} <= cues or ({"source", "pointing"} <= cues and not sentence.asked)


def _is_announced(paragraph: Paragraph, before: Paragraph) -> bool:
    """Whether the paragraph before says, with no colon, that this one is pasted: "Proofread this."."""
    if "aside" in paragraph[0].reading.cues:
        return False
    impersonal = len(paragraph) > 1 and not any(map(_is_personal, paragraph))
    for sentence in before:
        if _presents_document(sentence) and sentence.passage.text[-1] not in ":：":
            return len(paragraph) > 1 or not _is_addressed(paragraph[0])
        if impersonal and sentence.asks_for_work and sentence.reading.cues & {"pointing", "presenting"}:
            return True
    return False


def _opens_letter(sentence: Sentence, *, signed_later: bool) -> bool:
    text = sentence.passage.masked
    if _MAIL_HEADER.match(text):
        return True
    greets = "greeting" in sentence.reading.opens and len(text.split()) > 1
    return signed_later and greets and len(text) < 40 and text[-1] not in ".?。"


def _signs_off(sentence: Sentence) -> bool:
    text = sentence.passage.text
    thanks = "social" in sentence.reading.cues and text[-1] in ".!"
    return "signoff" in sentence.reading.cues and len(text) < 45 and not thanks


def _resumes(paragraph: Paragraph, *, last: bool) -> bool:
    """Whether a paragraph after pasted text is the user again."""
    if "aside" in paragraph[0].reading.cues:
        return True
    return last and (len(paragraph) == 1 or any(map(_is_addressed, paragraph)))


def _breaks_in(sentence: Sentence, *, final: bool) -> bool:
    """Whether the user carries on in the paste's own paragraph."""
    cues = sentence.reading.cues
    if (final and _is_personal(sentence)) or sentence.asked or cues & {"aside", "request"}:
        return True
    return "task" in cues and bool(cues & {"pointing", "me"})


def _is_personal(sentence: Sentence) -> bool:
    cues = sentence.reading.cues
    return bool(cues & {"me", "taste"}) or ("form" in cues and bool(cues & {"lasting", "always"}))


def _is_addressed(sentence: Sentence) -> bool:
    """Whether it speaks to the assistant, as a document's sentences seldom do."""
    cues = sentence.reading.cues
    if sentence.asked or sentence.asks_for_work or cues & {"aside", "me", "taste", "lasting"}:
        return True
    return "form" in cues and bool(cues & (_INSTRUCTING | {"limit"}))
