"""Sums, counts and filters over tables as people save them."""

import random
from decimal import Decimal

import pytest

from chat.files.tables import dates, numbers
from chat.files.tables.answers import Question, answer

SUM = 'SELECT count(*), sum("Amount") FROM t'


def ask(text, sql=SUM, **options):
    return answer(Question(4000, sql, **options), text)


def result(text, sql=SUM, **options):
    said = ask(text, sql, **options)
    assert "Result:" in said, said
    assert "AMBIGUOUS" not in said
    return said.partition("Result:\n")[2].split("\n")[1:]


@pytest.mark.parametrize(
    ("cell", "point", "comma"),
    [
        ("1,234.50", 1234.5, None),
        ("1.234,50 €", None, 1234.5),
        ("1\u202f234,5", None, 1234.5),
        ("CHF 1’234.–", 1234, 1234),
        ("₹12,34,567.00", 1234567, None),
        ("($1,200.00)", -1200, None),
        ("$ (7.50)", -7.5, None),
        ("-R$ 3,20", None, -3.2),
        ("−5", -5, -5),
        ("12,50-", None, -12.5),
        ("1,234", 1234, 1.234),
        ("0,125", None, 0.125),
        ("1234,567", None, 1234.567),
        ("1.5E+3", 1500, None),
        ("１２０円", 120, 120),
        ("12,5 %", None, 12.5),
    ],
)
def test_a_number(cell, point, comma):
    assert numbers.read(cell)[:2] == (point, comma)


@pytest.mark.parametrize(
    "cell", ["1,2,3", "5k", "10⁶", "1-2", "(5", "1.2.2024", "12 34", "A12", "inf", "--5"]
)
def test_what_is_no_number(cell):
    assert numbers.read(cell) is None


@pytest.mark.parametrize(
    "cell",
    [
        "2024/3/14",
        "14.03.24",
        "3/14/2024",
        "14-Mar-24",
        "March 14th, 2024",
        "Do, 14. März 2024",
        "2024年3月14日",
    ],
)
def test_a_date(cell):
    assert set(dates.read(cell)[:2]) - {None} == {"2024-03-14"}
    assert "2024-03-14 00:05:00" in dates.read(f"{cell} 12:05 AM")


@pytest.mark.parametrize(
    "text",
    [
        'Item,Amount\nTea,"$1,200.50"\nJam,$34.00\n',
        "Item;Amount\nTea;1.200,50 €\nJam;34,00 €\n",
        "sep=;\nItem;Amount\nTea;1200,5\nJam;34\n",
        "Item\t Amount \r\nTea, green\t1 200,50\r\n\r\nJam\t34\r\n",
        "Amount\n1200,50\n34,00\n",
        "Sales report 2024,,\n,,\nItem,Amount,Note\nTea,1200.50,\nJam,34,late\nTotal,1234.50,\n",
        "Konto;12345\nZeitraum;März\n\nTag;Text;Amount\n1.3.24;Tee;1.200,50\n2.3.24;Mus;34\nSumme;;1.234,50\n",
        "Item,Amount\nTea,1200.50\nItem,Amount\nJam,34\n,1234.5\nSource: the till\n",
        'Item,Amount\n"Tea\nin tins",1200.50\n"5"" jar",34\n',
        'Item,Amount\n"Tea,1200.50\nJam,34\n',
        "Shop,Item,Amount\nA,Tea,1200.50\nA Total,,1200.50\nB,Jam,34\nB Total,,34\nGrand Total,,1234.50\n",
        "[Sheet 1: Q1]\nReport |  | \nItem | Amount | Note\nTea \\| tin | 1200.5 | \n"
        "Jam | 34<br>[Comment by Al: 7] | \n[Beside the cells]\nChart | 99 | \n\n[Sheet 2: Empty]\n",
    ],
)
def test_the_same_two_rows_however_they_were_saved(text):
    assert result(text) == ["2 | 1234.5"]


def test_fifty_thousand_amounts_add_up_to_the_cent():
    chance = random.Random(1)
    amounts = [Decimal(chance.randrange(-(10**7), 10**8)) / 100 for _ in range(50_000)]
    cells = (f"{amount:,.2f} €".translate(str.maketrans(",.", ".,")) for amount in amounts)
    (row,) = result("Kunde;Amount\n" + "".join(f"Müller;{cell}\n" for cell in cells))
    assert list(map(Decimal, row.split(" | "))) == [50_000, sum(amounts)]


def test_an_ambiguous_column_is_answered_both_ways_where_that_matters():
    text = "Day,Amount\n01/02/2024,1.250\n01/03/2024,2.500\n"
    said = ask(text)
    assert "AMBIGUOUS: in \"Amount\", '1.250' can be 1.25 or 1250." in said
    assert "\n2 | 3.75\nWith a decimal comma instead:" in said
    assert said.endswith("\n2 | 3750")
    assert "With the day first instead:\ncount(*)\n1" in ask(
        text, "SELECT count(*) FROM t WHERE Day > '2024-02-15'"
    )
    assert result(text, "SELECT count(*) FROM t WHERE Day > '2023-12-31'") == ["2"]
    assert result(text + "13/03/2024,0.5\n", "SELECT min(Day), sum(Amount) FROM t") == ["2024-02-01 | 4.25"]
    assert result("[Sheet 1: A]\nItem | Amount\nTea | 1.125\nJam | 2.125") == ["2 | 3.25"]


@pytest.mark.parametrize(
    ("rows", "told"),
    [
        (
            "a,5\nb,pending\nc,N/A\nd,6",
            "2 cells of \"Amount\" are no number, and count as NULL: 'pending', 'N/A'",
        ),
        ("a,$5\nb,€6", "MIXES UNITS ('$', '€')"),
        ("a,5\nb,\nc,6", '1 cells of "Amount" are empty'),
        ("a,1,200.50\nb,5\nc,6\nd,7", "1 rows have MORE CELLS"),
        ("a,5\nb,6\nTotal,99", "MAY BE A TOTAL: 'Total | 99'"),
        ("a,5\nb,6\nTotal,11", "Left out, as totals or footnotes, 1 of its rows: 'Total | 11'"),
        ("a,5k\nb,6k\nc,7", "Error: Only numbers can be added up"),
    ],
)
def test_what_a_sum_leaves_out_is_said(rows, told):
    assert told in ask(f"Item,Amount\n{rows}\n")


def test_data_that_looks_like_something_else_is_kept():
    fuel = "Supplier,Town,Amount\nShell,Lyon,5\nTotal,Nice,7\nTotal Wine,Pau,5\nEsso,NA,1\n"
    assert result(fuel) == ["4 | 18"]
    assert result(fuel, "SELECT count(Town) FROM t") == ["4"]
    assert result("Zip,Amount\n01234,1\n1234,2\n", "SELECT count(DISTINCT Zip), min(Zip) FROM t") == [
        "2 | 01234"
    ]
    assert result("Item,Amount\na,5\nb,6\nTotal,11\n", all_rows=True) == ["3 | 22"]


def test_headers():
    assert result("Land,2022,2023\nA,5,6\nB,7,8\n", 'SELECT sum("2023") FROM t') == ["14"]
    assert result("Tea,5\nJam,7\nOil,1\n", "SELECT sum(B) FROM t") == ["13"]
    assert result("Tea,5\nJam,7\nOil,1\n", 'SELECT sum("7") FROM t', header_row=2) == ["1"]
    assert result(",Q1,,Q2,\nItem,Plan,Real,Plan,Real\nTea,1,2,3,4\n", 'SELECT "Q2 Real" FROM t') == ["4"]
    assert result("Staff list\nName,Town\nAl,Pau\nBo,Pau\n", "SELECT count(Name) FROM t") == ["2"]
    assert result("a,A\n1,2\n3,4\n", 'SELECT sum("A 2") FROM t') == ["6"]


def test_sql_has_none_of_its_silent_traps():
    text = "Town,Amount,Time\nKöln,7,1:30\nKÖLN,2,0:45\nPau,4,2:00\n"
    assert 'The columns are "Town", "Amount"' in ask(text, "SELECT count(*) FROM t WHERE \"Twon\" = 'Pau'")
    assert result(text, "SELECT sum(Amount) / count(*) FROM t WHERE Town = 'köln'") == ["4.5"]
    assert result(text, "SELECT sum(hours(Time)), median(Amount) FROM t WHERE Town LIKE '%öl_'") == [
        "2.25 | 4.5"
    ]
    assert result(text, "SELECT sum(Amount) OVER (ORDER BY rowid) FROM t") == ["7", "9", "13"]
    assert "has values such as 'Köln'" in ask(text, "SELECT count(*) FROM t WHERE Town = 'Cologne'")
    assert "of its 900 rows" in ask("n\n" + "1\n" * 900, "SELECT * FROM t")


def test_sheets():
    text = "[Sheet 1: North]\nItem | Amount\nTea | 1\n\n"
    text += "[Sheet 2: South]\n[This sheet is hidden]\nItem | Amount\nTea | 2"
    assert ask(text) == 'Error: give "sheet", as one of: North, South.'
    assert result(text, sheet=" south") == ["1 | 2"]
    assert ask(text, "").count('Columns: "Item" text, "Amount" number') == 2


def test_only_a_select_runs(tmp_path):
    file = tmp_path / "other.db"
    for sql in (
        f"ATTACH '{file}' AS o",
        f"VACUUM INTO '{file}'",
        "DELETE FROM t",
        "PRAGMA database_list",
        f"{SUM}; {SUM}",
    ):
        assert ask("Item,Amount\nTea,1\n", sql).startswith("Error: "), sql
    assert not file.exists()
