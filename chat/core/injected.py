"""Tells what a person typed from what their coding agent put into the same message."""

import re

TAGS = (
    "system-reminder",
    "system_reminder",
    "environment_context",
    "environment_details",
    "user_instructions",
    "turn_aborted",
    "user_shell_command",
    "skill",
    "ide_opened_file",
    "ide_selection",
    "local-command-caveat",
    "local-command-stdout",
    "command-name",
    "command-message",
)
"""Of Claude Code, Codex and Cline. One counts only at the start of a line, and only if it is closed."""
_OPENING = re.compile(rf"^[ \t]*(?:<({'|'.join(TAGS)})>|# AGENTS\.md instructions\b)", re.MULTILINE)
_INSTRUCTION_OPENINGS = ("# AGENTS.md instructions", "Codebase and user instructions")
_COMPACTION_OPENINGS = (
    "CRITICAL: Respond with TEXT ONLY",
    "Your task is to create a detailed summary of the",
    "You are performing a CONTEXT CHECKPOINT COMPACTION",
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
)


def split_injected(text: str) -> tuple[str, list[str]]:
    """Returns the text without the agent's blocks, and those blocks."""
    runs, blocks = _split(text)
    return "\n".join(runs) if blocks else text, blocks


def is_agent_compaction(text: str) -> bool:
    """Tells whether this is an agent's own request for a summary, or its message that carries one."""
    return text.lstrip().startswith(_COMPACTION_OPENINGS)


def holds_project_instructions(block: str) -> bool:
    """Tells whether an injected block quotes AGENTS.md or CLAUDE.md."""
    return block.removeprefix("<system-reminder>").lstrip().startswith(_INSTRUCTION_OPENINGS)


def typed_text(text: str) -> str:
    """Returns the part of a user's message in which to look for that user's rules."""
    runs, blocks = _split(text)
    if not blocks:
        return "" if is_agent_compaction(text) else text
    return "\n".join(run for run in runs if not is_agent_compaction(run))


def _split(text: str) -> tuple[list[str], list[str]]:
    """Returns the runs of text between the agent's blocks, and those blocks."""
    typed, blocks, unclosed, done = [], [], set(), 0
    for opening in _OPENING.finditer(text):
        closing = f"</{opening[1] or 'INSTRUCTIONS'}>"
        if opening.start() < done or closing in unclosed:
            continue
        if (end := text.find(closing, opening.end())) < 0:
            unclosed.add(closing)
            continue
        typed.append(text[done : opening.start()].strip())
        done = end + len(closing)
        blocks.append(text[opening.start() : done].strip())
    return list(filter(None, [*typed, text[done:].strip()])), blocks
