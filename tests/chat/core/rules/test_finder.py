import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.core.rules import find_rules

RULES = {
    "en": [
        "Always show the SQL you ran.",
        "we don't use Docker here",
        "we dont use docker here",
        "We don’t use Docker here.",
        "KEEP IT UNDER 300 WORDS",
        "The budget is 4,000 euros.",
        "My manager only reads bullet points.",
        "metric units, please",
        "I'm allergic to nuts.",
        "Could you stop adding summaries at the end?",
        "Dr. Okafor wants Harvard referencing.",
        'Always end with "Never give up. Ever."',
    ],
    "es": ["Nunca inventes referencias.", "Mi hijo es celíaco.", "mi hijo es celiaco", "A mí háblame de tú."],
    "fr": ["N'invente jamais de références.", "Le mémoire est à rendre le 15 mai.", "Tu peux me tutoyer."],
    "de": ["Erfinde niemals Quellen.", "Bis zum 3. Juni soll alles stehen.", "Beträge bitte netto."],
    "pt": ["Cite sempre o artigo da lei.", "Minha chefe só lê a primeira página."],
    "it": ["Cita sempre l'articolo di legge.", "Il fondo di emergenza non si tocca."],
    "ru": ["Никогда не выдумывай источники.", "Дочке нельзя молочное.", "Всё должно быть готово к 3 июня."],
    "tr": ["Her zaman kanun maddesini belirt.", "Tutarlar KDV hariç olsun."],
    "zh": ["永远不要编造参考文献。", "我对芒果过敏。", "預算是兩萬元。", "变量名用英文"],
    "ja": ["条文番号は必ず書いてください。", "そばアレルギーがあります。", "要旨は２５０字までです。"],
    "ko": ["조항 번호는 항상 적어 줘.", "딸이 우유를 못 마셔요."],
    "ar": ["اذكر دائمًا رقم المادة.", "مديري يقرأ الصفحة الأولى فقط."],
    "hi": ["हमेशा धारा का नंबर लिखो।", "ओवन वाली रेसिपी मत बताना।"],
    "nl": ["Ik ben allergisch voor noten."],
    "sv": ["Svara alltid på svenska."],
    "pl": ["Nigdy nie używaj emoji."],
    "id": ["Jangan pakai tabel untuk saya."],
    "vi": ["Tôi bị dị ứng với đậu phộng."],
    "uk": ["Завжди відповідай українською."],
    "fa": ["همیشه به فارسی جواب بده."],
    "he": ["תמיד תענה בעברית."],
    "el": ["Απάντα πάντα στα ελληνικά."],
    "th": ["ห้ามใช้อีโมจิ"],
}
OTHERS = [
    "Is it OK to always use UTC?",
    "what's the max size of a Lambda package",
    "Give me three ideas for a title.",
    "Put that into a table for me.",
    "Never mind, I found it.",
    "Show me the retry policy, and a plan for the cut-over.",
    "Write a privacy policy for my shop.",
    "Escribe una política de privacidad para mi tienda.",
    "I never realised it was that simple.",
    "That worked, thanks!",
    "The office is on the fourth floor.",
    "Ayer hablé con el proveedor.",
    "Je n'y avais jamais pensé.",
    "Die Seite lädt nicht.",
    "Faz uma lista de compras pra mim.",
    "Ieri ho sentito il fornitore.",
    "Какой лимит на багаж?",
    "Dün tedarikçiyle konuştum.",
    "帮我列个购物清单。",
    "昨日、仕入れ先と電話しました。",
    "장보기 목록 만들어 줘.",
    "اكتب لي قائمة مشتريات.",
    "खरीदारी की सूची बना दो।",
    "",
    " \n ",
]


@pytest.mark.parametrize(("language", "rule"), [(code, rule) for code in RULES for rule in RULES[code]])
def test_a_rule_is_found_verbatim_in_its_language(language, rule):
    assert find_rules(rule) == [rule]


@pytest.mark.parametrize("sentence", OTHERS)
def test_questions_requests_thanks_and_narration_are_not_rules(sentence):
    assert find_rules(sentence) == []


@pytest.mark.parametrize("gap", [" ", "  ", "\n", "\r\n", "\n\n", "\r\n\r\n"])
def test_only_the_rules_among_other_sentences_are_taken_once_where_last_said(gap):
    said = ["\ufeffThanks!", "Never use tabs.", "I went to the shop.", "The limit is 20.", "Never use tabs."]
    assert find_rules(gap.join(said)) == ["The limit is 20.", "Never use tabs."]


def test_a_rule_beside_a_one_off_request_is_taken_without_it():
    assert find_rules("Write a poem about the trip we took, but never use emojis") == ["but never use emojis"]
    assert find_rules("I'm allergic to nuts, what can I bake?") == ["I'm allergic to nuts"]


def test_every_item_under_a_heading_of_rules_is_one():
    text = "A few ground rules:\n- No emojis\n- Cats over dogs\n3. Harvard\n\nNow write the intro."
    assert find_rules(text) == ["No emojis", "Cats over dogs", "Harvard"]


PIECES = [
    *OTHERS,
    *(rules[0] for rules in RULES.values()),
    *"\"'«»「」:>\n.\ue000\ufffc",
    "```",
    "\n\n",
    "\n---\n",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=12).map("".join))
def test_whatever_is_found_is_a_part_of_the_message(text):
    for rule in find_rules(text):
        assert rule.strip()
        assert rule in text
