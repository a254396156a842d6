import json
from pathlib import Path

import pytest

from chat.core.gates import judge
from chat.core.sections import NAMES, find_sections
from chat.core.tokens import estimate_text
from tests.chat.core.histories import FORGETFUL

BAD = [json.loads(line) for line in Path(__file__).with_name("bad_summaries.jsonl").read_text().splitlines()]
BODIES = [
    "Move the billing service to Postgres (BILL-4821).",
    "- Downtime: under 10 minutes.\n- User: prefers short answers.",
    "- Rehearse on a copy of production.\n- Files: keep them where they are.",
    "- `db/schema.sql`",
    "None.",
    "1. Map the column types\n2. Write the rollback plan",
]
STYLES = [
    "## {title}\n{body}",
    "# {title}:\r\n\r\n{body}\r",
    "### {n}. {title} ###\n{body}",
    "## 🎯 **{title}**\n{body}",
    "##{title}\n{body}",
    "**{title}**\n{body}",
    "**{title}:** {body}",
    "{n}. **{title}**: {body}",
    "- **{title}**: {body}",
    "{title}:\n{body}",
    "{n}) {title}\n{body}",
    "{title}\n------\n{body}",
    "【{title}】\n{body}",
]
TRANSLATED = {
    "Цель|Ограничения|Решения|Файлы|Результаты инструментов|Оставшаяся работа": "Перенести биллинг, шаг {n}.",
    "目标|约束|决定|文件|工具结果|剩余工作": "把计费服务迁移到新数据库，第{n}步。",
    "Objectif|Contraintes|Décisions|Fichiers|Résultats des outils|Travail restant": "Migrer, étape {n}.",
    "الهدف|القيود|القرارات|الملفات|نتائج الأدوات|العمل المتبقي": "نقل خدمة الفوترة {n}.",
    "|".join(NAMES): "Den Dienst umziehen, Schritt {n}.",
}


def written(style, titles=NAMES, bodies=BODIES):
    pairs = enumerate(zip(titles, bodies, strict=False), 1)
    return "\n\n".join(style.format(n=n, title=title, body=body.format(n=n)) for n, (title, body) in pairs)


def failed(text, transcript="", source_tokens=4000, **more):
    gates = judge(text, transcript=transcript, source_tokens=source_tokens, limit=1472, **more)
    return [gate.name for gate in gates if not gate.passed]


@pytest.mark.parametrize("sample", BAD, ids=lambda sample: sample.get("why", "model"))
def test_bad_summaries_are_rejected_even_without_their_finish_reason(sample):
    source = estimate_text(sample["source"]) if "source" in sample else 4000
    assert failed(sample["text"], source_tokens=source)


@pytest.mark.parametrize(
    ("why", "gate"),
    [
        ("a refusal under every heading", "not_refusal"),
        ("a loop", "not_loop"),
        ("an echo of the transcript", "not_echo"),
        ("cut off by the output limit", "complete"),
    ],
)
def test_the_right_gate_rejects(why, gate):
    assert gate in failed(next(sample["text"] for sample in BAD if sample.get("why") == why))


@pytest.mark.parametrize("style", STYLES)
def test_any_style_of_heading_passes(style):
    for text in (written(style), f"Here is the summary:\n\n```markdown\n{written(style)}\n```"):
        assert failed(text) == []
    assert find_sections(written(style))["Goal"] == BODIES[0]
    assert failed(written(style, [name.upper() for name in NAMES])) == []


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("titles", TRANSLATED)
def test_any_language_passes_but_not_with_a_section_missing(style, titles):
    bodies = [TRANSLATED[titles]] * 6
    assert failed(written(style, titles.split("|"), bodies)) == []
    assert failed(written(style, titles.split("|")[:5], bodies)) == ["sections"]


def test_a_title_does_not_stand_in_for_a_missing_section():
    gates = judge(
        "# Summary\n" + written(STYLES[0], NAMES[:5]), transcript="", source_tokens=4000, limit=1472
    )
    assert gates[0].detail == "Missing: Remaining work."


def test_six_other_english_headings_are_not_the_sections():
    titles = ["Intro", "Ideas", "Tips", "Warnings", "Extras", "Conclusion"]
    assert failed(written(STYLES[0], titles, ["This is the text of part {n}."] * 6)) == ["sections"]


def test_a_forgetful_summary_is_well_formed_but_an_empty_one_says_nothing():
    assert failed(FORGETFUL) == []
    assert failed(written(STYLES[0], bodies=["- Nothing recorded."] * 6)) == ["substance"]


def test_a_refusal_in_a_language_that_is_not_listed_is_still_caught():
    assert failed(written(STYLES[0], bodies=["Valitettavasti en voi tiivistää tätä keskustelua."] * 6))


def test_copied_text_is_an_echo_without_its_speaker_labels():
    bodies = [
        f"Sentence {word} of the conversation goes on about indexes and the order of loading."
        for word in NAMES
    ]
    assert failed(written(STYLES[0], bodies=bodies), transcript="\n".join(bodies)) == ["not_echo"]


def test_a_loop_without_line_breaks():
    assert failed(FORGETFUL + " and then we migrate it again." * 60) == ["not_loop"]


def test_size_and_the_finish_reason():
    assert failed(FORGETFUL, finish_reason="length") == ["complete"]
    assert failed(FORGETFUL, source_tokens=60) == ["smaller"]
    assert failed(FORGETFUL + " ".join(map(str, range(500_000))), source_tokens=10**8) == ["fits"]
