import pytest

from chat.core.constraints import adopt, standing
from chat.core.rules import find_rules, reverses


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Never use emojis.", "You can use emojis now."),
        ("Always use bullet points.", "Actually, don't use bullet points anymore."),
        ("Always use tables.", "Don't always use tables."),
        ("We don't use Docker here.", "we use docker here now"),
        ("Keep it under 300 words.", "Keep it under 500 words."),
        ("The budget is 4,000 euros.", "Actually, the budget is now 5,000 euros."),
        ("No uses emojis.", "Ahora puedes usar emojis."),
        ("N'utilise pas de tableaux.", "Désormais, utilise des tableaux."),
        ("Verwende keine Emojis.", "Du darfst jetzt wieder Emojis verwenden."),
        ("Не используй таблицы.", "Теперь можно использовать таблицы."),
        ("不要用表格。", "现在可以用表格了。"),
        ("絵文字は使わないでください。", "これからは絵文字を使ってください。"),
    ],
)
def test_the_opposite_or_a_moved_limit_reverses(earlier, later):
    assert reverses(later, earlier)
    rules = adopt(find_rules(earlier), [], seq=1, number=1)
    rules += adopt(find_rules(later), rules, seq=3, number=2)
    assert [rule.text for rule in rules] == [earlier, later]
    assert [rule.text for rule in standing(rules)] == [later]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Never use emojis.", "Never use emojis."),
        ("Never use emojis.", "No emojis, please."),
        ("Never use emojis.", "Don't ever use emojis."),
        ("Never use emojis.", "Avoid emojis."),
        ("Never use emojis.", "Don't stop using emojis."),
        ("Never use emojis.", "You can use emojis in the title."),
        ("Never use emojis or tables.", "You can use emojis now."),
        ("Use tabs, not spaces.", "Use tabs, spaces."),
        ("Keep it under 300 words.", "Keep titles under 10 words."),
        ("Keep it under 300 words.", "Keep it over 100 words."),
        ("The budget is 4,000 euros.", "The budget is 4000 euros."),
        ("The budget is $400.", "The budget is €300."),
        ("Never use port 80.", "Never use port 443."),
        ("Never use Python 2.", "Always use Python 3."),
        ("Never use C#.", "Always use C."),
        ('Never use "cheap".', 'Always use "affordable".'),
        ("I'm allergic to nuts.", "I'm allergic to milk."),
        ("No uses emojis.", "Nunca uses emojis."),
        ("不要用表格。", "别用表格。"),
        ("Never.", "Always."),
        ("", ""),
    ],
)
def test_a_repeat_an_exception_or_another_subject_does_not(earlier, later):
    assert not reverses(later, earlier)
    assert not reverses(earlier, later)
