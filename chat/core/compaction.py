"""Plans a cut and folds what it covers into a summary. The caller supplies the model's text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from chat.core.budget import FACTS_SHARE, RECENT_SHARE, RESULT_SHARE, SUMMARY_SHARE, Budget
from chat.core.constraints import Nomination, nominated, stated_in
from chat.core.excerpts import MARK, SMALLEST, abridged, excerpt
from chat.core.facts import Fact, carry, find_facts, split_files
from chat.core.gates import Verdict, judge
from chat.core.memory import Context, Summary, quoted
from chat.core.messages import Message, Request
from chat.core.order import split_turns
from chat.core.request import Built
from chat.core.summary_prompt import closed, from_json, quotes_in, summary_request
from chat.core.tokens import estimate_message, estimate_request, estimate_text, head_within

MAX_PIECES = 32
"""How many windows one compaction reads. It covers the oldest turns, and the next goes on from there."""
_TURN_PIECES = 8
_FEWEST_WORDS = 50
_RAN_ON = Verdict("complete", True, "Its last section ran on to the output limit. The beginning is kept.")
_TARGET = 0.5
"""The pressure that a compaction aims for. The rest is room for recall, and for the next turns."""


def plan_cut(context: Context, built: Built, *, manual: bool = False) -> int | None:
    """The first message to keep as it is, always the start of a turn; None if a summary would not help.

    The last turn is always kept.
    """
    budget, turns = built.budget, list(split_turns(context.tail))
    if not turns:
        return None
    sizes = [sum(budget.count(estimate_message(m), m.seq) for m in _as_seen(turn, budget)) for turn in turns]
    fixed = built.tokens - built.parts["messages"] - built.parts["recall"]
    room = min(budget.input_limit * RECENT_SHARE, budget.input_limit * _TARGET - fixed)
    if manual:
        room = min(room, sum(sizes) / 3)
    start = len(turns) - 1
    room -= sizes[start]
    while start > 0 and sizes[start - 1] <= room:
        start -= 1
        room -= sizes[start]
    worthwhile = start > 0 and (manual or sum(sizes[:start]) >= budget.input_limit * 0.05)
    return turns[start][0].seq if worthwhile or context.gap else None


def _as_seen(turn: Sequence[Message], budget: Budget) -> list[Message]:
    limit = max(budget.share(RESULT_SHARE), SMALLEST)
    return [abridged(message, limit) if message.role == "tool" else message for message in turn]


def summary_limit(budget: Budget) -> int:
    return min(budget.share(SUMMARY_SHARE), 8000)


@dataclass(frozen=True, slots=True)
class Outcome:
    summary: Summary | None
    """None if a gate rejected the text."""
    gates: tuple[Verdict, ...]
    text: str = ""
    """What the gates judged."""
    nominations: tuple[Nomination, ...] = ()
    """Further rules, which the summary quotes and a user typed."""


class Fold:
    """One compaction: ask for `request()`, hand the answer to `accept()`, and repeat until `done`.

    `messages` are those between the previous summary and the cut. They are read lazily, and only
    as far as `max_pieces` requests can hold; `through_seq` says how far that was. `writer` is the budget
    of the model that is asked, if that is not the conversation's own.

    With `retry`, an answer that is rejected for its form is asked for once more, with a JSON schema.
    """

    def __init__(
        self,
        previous: Summary | None,
        messages: Iterable[Message],
        budget: Budget,
        *,
        max_pieces: int = MAX_PIECES,
        writer: Budget | None = None,
        retry: bool = True,
        find_rules: bool = True,
    ) -> None:
        self._budget, self._writer = budget, writer or budget
        self._limit = min(summary_limit(budget), summary_limit(self._writer))
        self._output = max(self._writer.output_reserve, self._writer.count(self._limit))
        self._retry, self._as_json, self._find_rules = retry, False, find_rules
        self._text = previous.text if previous else ""
        self._facts = list(previous.facts) if previous else []
        self._index, self._failed = 0, False
        self._asked: list[Message] = []
        self._quotes: list[str] = []
        self.through_seq = previous.through_seq if previous else 0
        self.source_tokens = estimate_text(self._text)
        """The size of all that the summary replaces."""
        self.pieces = self._read(messages, max_pieces)

    def _read(self, messages: Iterable[Message], max_pieces: int) -> list[str]:
        budget = self._writer
        window = budget.context_window - budget.safety_reserve - self._output - budget.overhead
        frame = summary_request("-", "", words=self._limit, output=0, as_json=True)
        room = max(budget.uncorrected(window) - estimate_request(frame), 3 * SMALLEST)
        size = max(room - self._limit, SMALLEST)
        pieces: list[list[str]] = [[]]
        left = room - self.source_tokens
        blocks: list[str] = []
        if self.source_tokens > self._limit:
            # Written for a larger window, so it is folded like any other text.
            blocks, self._text, left = [f"Earlier summary: {self._text}\n\n"], "", room
        started = False
        for turn in split_turns(messages):
            seen = _as_seen(turn, self._budget)
            text = "".join(f"{quoted(message)}\n\n" for message in seen)
            tokens = estimate_text(text)
            if started and tokens > left + (max_pieces - len(pieces)) * size:
                break
            most = left if max_pieces == 1 else size * min(_TURN_PIECES, max_pieces - 1)
            whole = "".join([*blocks, text])
            for part in _slices(excerpt(whole, most), max(size, left) if max_pieces == 1 else size):
                if estimate_text(part) > left and pieces[-1]:
                    pieces.append([])
                    left = size
                pieces[-1].append(part)
                left -= estimate_text(part)
            for message in seen:
                self._facts.extend(_facts_of(message, most, self._find_rules))
            self._asked += [message for message in turn if message.role == "user" and self._find_rules]
            blocks, started = [], True
            self.source_tokens += tokens
            self.through_seq = turn[-1].seq
        return ["".join(piece) for piece in pieces if piece]

    @property
    def done(self) -> bool:
        return self._failed or self._index >= len(self.pieces)

    def request(self) -> Request:
        piece = self.pieces[self._index]
        # A small model writes as much as it may, which for a short piece is more than the piece.
        needed = _FEWEST_WORDS + estimate_text(self._text) * 3 // 4 + estimate_text(piece) // 12
        words = min(self._limit // 5, needed)
        return summary_request(self._text, piece, words=words, output=self._output, as_json=self._as_json)

    def shorten(self, tokens: int) -> None:
        """Keeps the next request to about `tokens`, by leaving the rest of its piece to the one after."""
        piece = self.pieces[self._index]
        frame = estimate_request(self.request()) - estimate_text(piece)
        room = max(tokens - frame, tokens // 2, SMALLEST)
        # A remainder of a few lines is not worth a call of its own.
        if estimate_text(piece) > room * 1.1:
            head = next(_slices(piece, room))
            self.pieces[self._index : self._index + 1] = [head, piece[len(head) :]]

    def accept(self, text: str, finish_reason: str = "stop") -> Outcome:
        """Gates the answer to `request()`. Only the outcome that makes the fold `done` is to be committed."""
        piece = self.pieces[self._index]
        # A short last piece need not shrink the summary: the whole must be smaller than the whole.
        last = self._index + 1 == len(self.pieces)
        source = self.source_tokens if last else max(estimate_text(self._text + piece), self._limit * 2)
        mended = closed(text) if self._as_json and finish_reason == "length" else None
        if mended and from_json(mended) != mended:
            text, finish_reason = mended, "stop"
        text = from_json(text) if self._as_json else text
        outcome = self._judge(text, piece, source, finish_reason, self._facts if last else [])
        if mended and outcome.summary:
            outcome = replace(
                outcome, gates=tuple(_RAN_ON if g.name == _RAN_ON.name else g for g in outcome.gates)
            )
        if outcome.summary:
            self._text, self._index = outcome.summary.text, self._index + 1
            self._quotes += quotes_in(self._text)
            return self._with_nominations(outcome) if last else outcome
        if self._retry and not self._as_json and _is_of_form(outcome, finish_reason):
            self._as_json = True  # and for the later pieces, which would fail in the same way
        else:
            self._failed = True
        return outcome

    def accept_whole(self, text: str, *, by_user: bool = False) -> Outcome:
        """Gates a summary of all the pieces at once, such as a person's correction."""
        own = find_facts(head_within(text, self._limit), from_user=True) if by_user else ()
        self._index = len(self.pieces)
        outcome = self._judge(text, "".join(self.pieces), self.source_tokens, "stop", [*self._facts, *own])
        self._quotes = quotes_in(outcome.text) if outcome.summary and not by_user else []
        return self._with_nominations(outcome)

    def _with_nominations(self, outcome: Outcome) -> Outcome:
        quotes = list(dict.fromkeys(self._quotes))
        return replace(outcome, nominations=tuple(nominated(quotes, self._asked)) if quotes else ())

    def _judge(
        self, text: str, transcript: str, source: int, finish_reason: str, facts: list[Fact]
    ) -> Outcome:
        text = text.removeprefix("\ufeff").strip()
        gates = judge(
            text,
            transcript=transcript,
            previous=self._text,
            source_tokens=source,
            limit=self._limit,
            finish_reason=finish_reason,
        )
        if not all(gate.passed for gate in gates):
            return Outcome(None, tuple(gates), text)
        kept, lost = carry(facts, text, min(self._budget.share(FACTS_SHARE), 4000))
        return Outcome(Summary(text, self.through_seq, kept), (*gates, _facts_verdict(kept, lost)), text)


def _is_of_form(outcome: Outcome, finish_reason: str) -> bool:
    """Whether a schema could mend it. One cannot make a model willing."""
    refused = any(gate.name == "not_refusal" and not gate.passed for gate in outcome.gates)
    return not refused and finish_reason != "content_filter"


def _slices(text: str, tokens: int) -> Iterator[str]:
    while text:
        part = head_within(text, tokens)
        if len(part) < len(text):  # end at a space, so that no identifier is split
            part = part[: max(part.rfind(" ", -200), part.rfind("\n", -200)) + 1] or part
        yield part
        text = text[len(part) :]


def _facts_of(message: Message, tokens: int, find_rules: bool) -> Iterator[Fact]:
    files, text = split_files(message)
    yield from files
    text = excerpt(text, tokens)
    # A rule's numbers live and die with the rule, which the user may reverse or drop.
    for rule in stated_in(replace(message, content=text)) if find_rules else ():
        text = text.replace(rule, "\n")
    for part in (text, *(head_within(call.arguments, tokens) for call in message.tool_calls)):
        yield from find_facts(MARK.sub("\n", part), from_user=message.role == "user")


def _facts_verdict(kept: Sequence[Fact], lost: int) -> Verdict:
    carried = sum(fact.carried for fact in kept)
    detail = f"It mentions {len(kept) - carried:,} of {len(kept) + lost:,} key facts."
    if carried:
        detail += f" {carried:,} more are carried beside it."
    if lost:
        detail += f" {lost:,} found no room, and remain in the original messages."
    return Verdict("facts", True, detail)
