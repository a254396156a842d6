"""Find the standing rules that a user states in passing, with no model call. See docs/rules.md."""

from chat.core.rules.finder import find_rules
from chat.core.rules.reversal import reverses

__all__ = ["find_rules", "reverses"]
