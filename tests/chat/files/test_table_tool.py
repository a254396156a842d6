"""The tool `query_table`, in a turn and in its process."""

import sys

import pytest

from chat.context import table_tool
from tests.chat.documents.library import attach, send
from tests.support.model import Say

SALES = "Sales 2024\nRegion;Betrag\n" + "Nord;1.000,50 €\nSüd;2,00 €\n" * 25_000
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


def test_a_model_is_told_to_use_the_tool_and_gets_the_sum_of_every_row(api, model):
    project = api.post("projects/", name="Shop")["id"]
    tabs = "Item\tCount\n" + "Tea\t2\n" * 10
    api.call("POST", f"projects/{project}/files/", files={"file": ("stock.txt", tabs.encode("utf-16"))})
    chat = api.conversation(title="Sales", project=project)
    file = api.call(
        "POST", f"conversations/{chat}/attachments/", files={"file": ("Sales.csv", SALES.encode())}
    )
    sql = 'SELECT "Region", sum("Betrag") FROM t GROUP BY 1'
    calls = [
        {"name": "sales.csv", "sql": sql},
        {"name": "stock.txt", "sql": "SELECT sum(Count) FROM t"},
        {"sql": sql},
    ]
    model.queue(Say(calls=[("query_table", call) for call in calls]), Say("Done."))

    api.ended(api.post(f"conversations/{chat}/turns/", content="By region?", attachments=[file["id"]]))

    first, second = model.of("turn")
    assert "call query_table" in first.messages[0]["content"]
    sales, stock, unnamed = (message["content"] for message in second.messages if message["role"] == "tool")
    assert sales.endswith("Nord | 25012500\nSüd | 50000")
    assert stock.endswith("\n20")
    assert "give the file's name. The files are: Sales.csv" in unnamed


@pytest.mark.one_process
def test_a_result_says_that_other_files_have_the_same_name(api, model):
    chat = api.conversation(title="Sales")
    files = [attach(api, chat, "EXPORT.CSV", f"Item,Count\nTea,{count}\n") for count in (2, 3)]
    calls = [("query_table", {"name": "export.csv", "sql": "SELECT sum(Count) FROM t"})]
    model.queue(Say(calls=[*calls, ("read_attachment", {"name": "export.csv"})]), Say("Done."))

    send(api, chat, "How many in all?", *files)

    summed, read = (each["content"] for each in model.of("turn")[1].messages if each["role"] == "tool")
    assert summed.endswith("\n3")
    assert all("2 different files have this name" in result for result in (summed, read))


@pytest.mark.parametrize(
    ("window", "said"),
    [
        ("OVER (ORDER BY n ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING)", "must include the current row"),
        ("OVER (PARTITION BY n ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING)", "must include the current row"),
        ("FILTER (WHERE abs(n) > 1) OVER (ORDER BY n)", "takes no FILTER"),
        ("OVER (ORDER BY n ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)", "s\n3\n7\n6"),
    ],
)
def test_a_window_that_may_be_empty_is_explained_and_the_file_is_not_blamed(window, said):
    sql = f"SELECT sum(n) {window} AS s FROM t"
    assert said in table_tool.ask({"characters": 1000, "sql": sql}, "n\n1\n2\n4\n")


@pytest.mark.parametrize(
    ("sql", "limit", "cause"),
    [
        (f"{ENDLESS} SELECT count(*) FROM n", {"CPU_SECONDS": 1}, "takes over 1 s"),
        (
            f"{ENDLESS} SELECT zeroblob(900000) || i FROM n ORDER BY 1",
            {"MEMORY_BYTES": 200 << 20},
            "too much memory",
        ),
    ],
)
def test_a_query_is_capped(monkeypatch, sql, limit, cause):
    for name, value in limit.items():
        monkeypatch.setattr(table_tool, name, value)
    assert cause in table_tool.ask({"characters": 1000, "sql": sql}, "a\n1\n")


def test_its_process_can_open_no_file_and_no_socket(monkeypatch, tmp_path):
    (file := tmp_path / "mine.txt").write_text("text")
    program = f"""
import socket, sys
from chat.files.tables import __main__ as child, answers

def answer(question, text):
    refused = []
    for attempt in (lambda: open({str(file)!r}), socket.socket):
        try:
            attempt()
        except OSError as error:
            refused.append(error.strerror)
    return str(refused)
answers.answer = answer
child.main(*map(int, sys.argv[1:]))
"""
    monkeypatch.setattr(table_tool, "PROGRAM", [sys.executable, "-c", program])
    assert table_tool.ask({"characters": 1000}, "") == str(["Too many open files"] * 2)
