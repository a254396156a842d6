"""Imports one conversation of another product: as a new one, or into the one that it became before."""

from archive.imports import earlier, extending, matching, writing
from archive.imports.account import Entry, Kind, Omitted
from archive.imports.foreign import Foreign
from archive.imports.ordering import arrange
from archive.imports.zip_members import Members
from archive.models import ImportLink
from chat.conversations import inventory, ledger
from chat.models import Conversation
from chat.search.choices import settings_of
from chat.turns.titles import first_words
from profiles.services import default_profile
from profiles.tenants.actor import Actor
from profiles.tenants.models import Principal


def files_held(foreign: Foreign, members: Members) -> list[str]:
    """Lists the conversation's files that the upload holds, and marks them as used."""
    files = (file for node in foreign.nodes for file in node.files)
    return [file.id or file.name for file in files if members.with_id(file.id) or file.data]


def store(owner: Principal, foreign: Foreign, members: Members, arrived: writing.Arrived) -> None:
    """Stores what is new in it. `arrived` is called once, also if that is nothing."""
    tree = [(node.key, node.parent, node.bits) for node in foreign.nodes]
    origin = earlier.digest(
        foreign.key, tree, *filter(None, [files_held(foreign, members), foreign.system_prompt])
    )
    if earlier.owned(owner).filter(origin=origin).exists():
        return arrived(Entry("skipped"))
    key, conversation = earlier.digest(foreign.product, foreign.key or origin), _new(owner, foreign)
    made = arrange(conversation, foreign, members)
    ledger.check_size(foreign.system_prompt, what="system prompt", code="system_prompt_too_large")
    for message in made.messages:
        ledger.check_size(message.content + message.reasoning, what="message", code="message_too_large")

    def stored(entry: Entry, left_head: bool = False) -> None:
        assert entry.conversation
        _take_instructions(entry.conversation, foreign.system_prompt, entry)
        earlier.link(entry.conversation, key=key, origin=origin, left_head=left_head)
        arrived(entry)

    for here in earlier.candidates(owner, key, conversation.created_at):
        if growth := matching.growth_of(here, made, conversation.head_id):
            if growth.messages or (foreign.system_prompt and _never_had_instructions(here)):
                return extending.extend(here, growth, actor=Actor(owner), arrived=stored)
            return arrived(Entry("skipped"))
    conversation.title = " ".join(foreign.title.split())[:200] or first_words(made.messages[0].content[:1000])
    return writing.store_new(conversation, made, stored)


def _new(owner: Principal, foreign: Foreign) -> Conversation:
    return Conversation(
        tenant_id=owner.tenant_id,
        owner=owner,
        profile=default_profile(owner.id),
        system_prompt=foreign.system_prompt,
        pinned=foreign.pinned,
        memory=settings_of(owner.id).memory,
        find_rules=owner.find_rules,
        status=Conversation.Status.RESTORING,
    )


def _never_had_instructions(conversation: Conversation) -> bool:
    """Tells whether release 0.1.0 imported it, which dropped custom instructions, and it still has none."""
    return (
        not conversation.system_prompt and not ImportLink.objects.filter(conversation=conversation).exists()
    )


def _take_instructions(conversation: Conversation, instructions: str, entry: Entry) -> None:
    """Gives an extended conversation the file's system prompt, unless that would undo its owner's choice."""
    if not instructions or instructions == conversation.system_prompt:
        return
    if _never_had_instructions(conversation):
        inventory.before_change(conversation, {"system_prompt": instructions})
        conversation.system_prompt = instructions
        conversation.save(update_fields=["system_prompt"])
    else:
        entry.omitted.append(
            Omitted(Kind.SETTING, "Its instructions, which differ from the system prompt here")
        )
