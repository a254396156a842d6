import re

import pytest

from chat.core.rules import find_rules

DOCUMENT = "Staff must wear helmets. Visitors are never allowed on site. Do not prop the door open."
# [[...]] marks what the user typed as a rule.
MESSAGES = [
    f"[[Never use tabs.]]\n```\n{DOCUMENT}\n```\n[[The budget is 900 euros.]]",
    f"[[Never use tabs.]]\n```text\n{DOCUMENT}",
    f'"""\n{DOCUMENT}\n"""\n[[No emojis.]]',
    f"<notice>\n{DOCUMENT}\n</notice>\n[[No emojis.]]",
    f"---\n{DOCUMENT}\n---\n[[No emojis.]]",
    f"> {DOCUMENT}\n> Always take the stairs.\n\nIs this right? [[Metric units, please.]]",
    f'The README says "{DOCUMENT}" Is that still true?',
    f"Here's what the landlord sent:\n\n{DOCUMENT}\n\nCan you summarise it? [[Keep your answers short.]]",
    f"[[I prefer plain English.]] This is from the handbook:\n{DOCUMENT}\nWhat does that mean?",
    f"Here is the notice:\n\n{DOCUMENT}\n\n{DOCUMENT}\n\n[[I'm allergic to nuts.]] Can you adapt it?",
    f"My boss wrote this: {DOCUMENT} What should I reply?",
    f"Can you proofread this?\n\n{DOCUMENT}",
    f"Translate this into French.\n\n{DOCUMENT}\n\n[[And from now on use the formal register.]]",
    f"Dear parents,\n\n{DOCUMENT}\n\nKind regards,\nThe office\n\n[[By the way, I can't do Fridays.]]",
    f"Subject: Parking\nFrom: Facilities\n\n{DOCUMENT}\n\nWhat do I say to that?",
    "2024-01-02 10:00:01 ERROR must not be null\nValueError: must be positive\n[[We don't use Docker here.]]",
    "def f(x):\n    # never pass None\n    return x\n\nwhy does this fail? [[we only use python 3.9]]",
    "Mira lo que me ha mandado el casero:\n\nQueda prohibido tender.\n\n¿Qué le digo? [[Y háblame de tú.]]",
    "Voici le mail :\n\nIl est interdit de fumer.\nCordialement,\nLe syndic\n\n[[Réponds en français.]]",
    "Das stand im Aushang: Räder dürfen nicht im Flur stehen. Die Tür muss immer zu sein. Was heißt das?",
    "Вот что прислал заказчик:\n\nНикогда не используйте красный.\n\n[[Кстати, пиши покороче.]]",
    "这是房东发来的通知：\n\n禁止养宠物。每月五号前必须交租。\n\n帮我总结一下。[[以后都用中文回答。]]",
    "取引先から「必ず金曜までに納品してください。遅延は認められません。」と届きました。",
    # A colon, a greeting or a signature alone makes no paste.
    "[[One more thing: never mention the price.]]",
    "Here's what I need:\n[[Hotels must have a lift.]]\n[[The budget is 900 euros.]]",
    "Hi!\n\n[[Please always answer in French.]]\n\nThanks,\nJo",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("message", MESSAGES)
def test_pasted_text_makes_no_rules_and_hides_none(message, newline):
    text = re.sub(r"\[\[|\]\]", "", message).replace("\n", newline)
    assert find_rules(text) == re.findall(r"\[\[(.*?)\]\]", message)


@pytest.mark.parametrize("copies", [40, 45_000])
@pytest.mark.parametrize("gap", [" ", "\n\n"])
def test_a_long_unmarked_paste_leaves_the_rules_at_its_ends(copies, gap):
    text = gap.join(["I'm allergic to nuts.", *[DOCUMENT] * copies, "Keep your answers short."])
    assert find_rules(text) == ["I'm allergic to nuts.", "Keep your answers short."]


def test_a_rule_between_two_huge_blocks_is_found():
    block = f"```\n{DOCUMENT * 20_000}\n```"
    assert find_rules(f"{block}\nWe don't use Docker here.\n{block}") == ["We don't use Docker here."]


@pytest.mark.parametrize("unit", ["a", " ", "\n", '"', "«", "!", "<abc>x", "-", "a,", "\n\nDear Al,"])
@pytest.mark.parametrize("size", [7900, 1 << 20])
def test_a_flood_of_one_mark_ends_with_no_rules(unit, size):
    assert find_rules(unit * (size // len(unit))) == []
