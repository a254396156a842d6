import re
import subprocess
import sys
from pathlib import Path

import pytest

from chat.core.budget import Budget, TooLarge
from chat.core.conversation import Conversation
from chat.core.messages import Message
from tests.chat.core.histories import CHATTER, FORGETFUL

ROOT = Path(__file__).parents[3]


def test_the_documented_example_runs_without_django():
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/core.md").read_text(), re.DOTALL)[1]
    use = f"""
import sys
done = chat([{CHATTER * 10!r}] * 40, lambda request: {FORGETFUL!r})
print(len(done.messages), len(done.summaries) > 1, "django" in sys.modules)
"""
    result = subprocess.run([sys.executable, "-c", example + use], cwd=ROOT, capture_output=True, text=True)
    assert result.stdout == "80 True False\n", result.stderr


def test_a_pin_past_its_share_is_refused_and_nothing_changes():
    conversation = Conversation(Budget.of(8192))
    conversation.append(Message("assistant", "word " * 3000))
    with pytest.raises(TooLarge, match="room for 2,355"):
        conversation.pin(1)
    assert conversation.pins == []


def test_reported_usage_corrects_the_estimate():
    conversation = Conversation(Budget.of(8192))
    conversation.append(Message("user", "word " * 994))
    conversation.report_usage(conversation.build().request, 2000)
    assert conversation.build().tokens == 2100
