"""The gate on content: a summary must say something, and a true one passes in every language."""

import pytest

from chat.core.gates import judge
from chat.core.sections import NAMES
from chat.core.summary_prompt import INSTRUCTIONS

FILMS = (
    "User: I finished my screenplay last night, and I want to send it to a festival in the spring. Is the "
    "original ending too dark for that?\n\nAssistant: The tone of the last scene meets the rest of the film."
)
HINTS = [
    "The user's rules, preferences, limits and deadlines that still hold",
    "What was settled or learned, and why",
    "files, links and identifiers that matter",
    "what tools found or changed",
    "what is open, and the next step",
]
# What was said, a true summary in that language, and its word for "None."
LANGUAGES = {
    "en": (FILMS, "Send the finished screenplay to a spring festival.", "None."),
    "de": ("Ich habe mein Drehbuch beendet.", "Das fertige Drehbuch einreichen.", "Keine."),
    "tr": ("Senaryomu dün gece bitirdim.", "Senaryoyu festivale göndermek.", "Yok."),
    "ru": ("Я закончила сценарий и отправлю его на фестиваль.", "Отправка сценария.", "Нет."),
    "ar": ("أنهيت السيناريو وأريد إرساله إلى مهرجان.", "إرسال السيناريو إلى المهرجان.", "لا يوجد."),
    "hi": ("मैंने कल रात अपनी पटकथा पूरी कर ली।", "पटकथा को महोत्सव में भेजना।", "कोई नहीं।"),
    "zh": (
        "我昨晚写完了剧本，想在春天把它寄给电影节。结局是不是太黑暗了？",
        "用户已经完成剧本，打算春季投给电影节，并担心结局过于阴暗。",
        "无。",
    ),
    "ja": (
        "昨夜脚本を書き終えたので、春の映画祭に送りたいです。結末が暗すぎますか。",
        "完成した脚本を春の映画祭に応募したいが、結末の暗さを心配している。",
        "なし。",
    ),
    "ko": ("어젯밤에 시나리오를 끝냈어요.", "시나리오를 영화제에 보내기.", "없음."),
    "th": ("ฉันเขียนบทภาพยนตร์เสร็จแล้วและอยากส่งไปเทศกาล", "ผู้ใช้ต้องการส่งบทภาพยนตร์ไปเทศกาล", "ไม่มี"),
}
IN_ENGLISH = (
    "The writer has completed a script overnight and hopes to submit it to a competition early in the year, "
    "but worries that judges might find its conclusion gloomy, bleak or depressing."
)
BILLING = (
    "Move the billing service from MySQL to Postgres, with a rehearsal on a copy of production, an inventory "
    "of tables, mapped column types, a pooler, separate roles and a rollback plan for the weekend."
)


def failed(bodies, transcript, **more):
    text = "\n\n".join(f"## {name}\n{body}" for name, body in zip(NAMES, bodies, strict=True))
    gates = judge(text, transcript=transcript, source_tokens=4000, limit=1472, **more)
    return [gate.name for gate in gates if not gate.passed]


@pytest.mark.parametrize(
    "bodies",
    [
        [
            "To summarize the conversation from the transcript, ensure the summary meets the constraints and "
            "maintains the tone of the original conversation.",
            *HINTS,
        ],
        ["Write a concise summary of the discussion.", *["None."] * 5],
        ["Keep useful notes that will replace the transcript.", *HINTS],
        ["Not specified.", "None were mentioned.", "Nothing was settled.", "N/A", "-", "None."],
    ],
)
def test_the_requests_own_words_say_nothing(bodies):
    assert failed(bodies, FILMS) == ["substance"]


def test_the_instructions_are_no_summary():
    gates = judge(INSTRUCTIONS, transcript=FILMS, source_tokens=4000, limit=1472)
    assert "substance" in [gate.name for gate in gates if not gate.passed]


@pytest.mark.parametrize("language", LANGUAGES)
def test_none_under_every_heading_says_nothing(language):
    said, _, none = LANGUAGES[language]
    assert failed([none] * 6, said) == ["substance"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_true_summary_passes_whatever_language_the_conversation_is_in(language):
    _, summary, none = LANGUAGES[language]
    for said, _, _ in LANGUAGES.values():
        assert failed([summary, *[none] * 5], said) == []


@pytest.mark.parametrize("language", sorted(set(LANGUAGES) - {"en"}))
def test_a_long_summary_in_english_needs_no_word_of_another_language(language):
    assert failed([IN_ENGLISH, *["None."] * 5], LANGUAGES[language][0]) == []


def test_a_summary_of_another_conversation_is_rejected_but_not_one_of_its_earlier_part():
    bodies = [BILLING, *["None."] * 5]
    assert failed(bodies, FILMS) == ["substance"]
    assert failed(bodies, FILMS, previous=BILLING) == []
