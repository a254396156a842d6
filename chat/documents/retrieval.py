"""Finds the passages of a project's files, and of attachments, that bear on a question."""

from collections import defaultdict
from uuid import UUID

from django.db.models import Q

from chat.index.file_rows import attachments_id
from chat.index.passages import PASSAGE
from chat.models import Attachment, Conversation
from chat.search import file_texts
from chat.search.choices import not_left_out
from chat.search.file_texts import Part
from chat.search.ranking import Reach, rank

MOST_RANKED = 40
LENT = 0.25
"""The share of its score that a passage lends to the one on either side: a cut can fall inside an answer."""
WEAKEST = 0.05
"""As a share of the best passage's score. What is weaker is not worth its tokens."""
LONGEST_MARK = 200
"""Characters between the last passage of one page and the first of the next."""


def reach_of_project(project_id: UUID) -> Reach:
    return Reach(project_id, fixed=True, dated=False)


def reach_of_attachments(conversation: Conversation, *, personal: bool) -> Reach:
    """The files on the conversation's path and, with personal memory, on those of its owner's other chats."""
    chats = Q(conversation=conversation) | (not_left_out("conversation__") if personal else Q())
    on_path = Attachment.objects.filter(chats, message__on_path=True)
    source = None if personal else attachments_id(conversation.id)
    return Reach(attachments_id(conversation.owner_id), source, file_texts.is_among(on_path), dated=False)


def passages_for(question: str, reach: Reach, *, in_project: bool) -> list[tuple[Part, float]]:
    """Best first, each with its score as a share of the best."""
    ranked = rank(question, reach)[:MOST_RANKED]
    documents = file_texts.by_entry({each.seq for each in ranked}, in_project=in_project)
    ranked = [each for each in ranked if each.seq in documents]
    spans = [
        (documents[each.seq], each.start - PASSAGE - LONGEST_MARK, each.end + LONGEST_MARK) for each in ranked
    ]
    scores: defaultdict[Part, float] = defaultdict(float)
    for passage, near in zip(ranked, file_texts.passages_within(spans), strict=True):
        for at, part in enumerate(near):
            if part.start == passage.start:
                scores[part] += passage.score
                for neighbour in (*near[:at][-1:], *near[at + 1 : at + 2]):
                    scores[neighbour] += passage.score * LENT
    best = max(scores.values(), default=1)
    found = ((part, score / best) for part, score in scores.items() if score >= WEAKEST * best)
    return sorted(found, key=lambda each: -each[1])
