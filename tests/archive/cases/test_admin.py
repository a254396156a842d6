import io
import re
import shlex
import subprocess

import pytest

from archive.cases.verification import verify
from tests.archive.cases.conftest import say
from tests.archive.retention import desk
from tests.support import cases
from tests.support.needs import need
from tests.support.waiting import wait_until
from tests.xsession.test_docs import example


@pytest.mark.one_process
def test_an_auditor_opens_a_case_reads_a_hit_and_exports(team):
    chat = desk.chat(team.member, title="<b>Plans", text="First")
    for number in range(2, 30):
        say(team.member, chat, "<i>Marmalade" if number == 8 else f"Filler {number}.")
    desk.chat(team.owner)
    browser, form = team.auditor.browser(), {"name": "Suit", "reason": "Order", "query": "marmalade"}

    assert (
        "“nobody@example.com”"
        in desk.submit(team.auditor, "cases/case/add", **form, members="nobody@example.com").text
    )
    typed = " MEMBER@example.com; Tea Mate <teammate@example.com>,\n\nadmin@example.com auditor@example.com"
    url = desk.submit(team.auditor, "cases/case/add", **form, members=typed).url
    searching = browser.get(url)
    assert "<progress" in searching.text
    assert searching["Refresh"]
    cases.finish(team.auditor)

    page = browser.get(url).text
    [link] = re.findall(r'href="([^"]+/hits/[^"#]+)', page)
    assert "&lt;i&gt;<mark>Marmalade</mark>" in page
    context = browser.get(link).text
    assert re.findall(r"Filler (\d+)", context) == [str(n) for n in range(3, 23) if n != 8]
    assert "&lt;i&gt;<mark>Marmalade</mark>" in context
    assert "<b>" not in page + context
    assert "Filler 29." in browser.get(link, {"after": 22}).text
    assert verify(io.BytesIO(browser.post(url.replace("change", "export")).getvalue())).problems == []
    assert "Delete the case" not in page
    assert desk.act(team.admin, "cases/case", "delete", url.split("/")[-3]) == "1 deleted."


def test_the_example_in_the_docs_runs_on_a_real_server(stack, api, tmp_path):
    need("jq"), need("curl")
    chat = api.conversation(title="Plans")
    api.say(chat, "Where is the supply contract?")
    archive = api.post(f"conversations/{chat}/archive/")["id"]
    wait_until(lambda: api.get(f"archives/{archive}/")["status"] == "stored", "the archive")
    script = f'xsession() {{ {shlex.join(stack.program)} "$@"; }}\n{example("cases.md", "sh")}'
    environment = stack.env | {"URL": stack.url, "TOKEN": api.token, "NO_PROXY": "127.0.0.1"}

    printed = subprocess.check_output(
        ["bash", "-ec", script], env=environment, cwd=tmp_path, text=True, timeout=90
    )

    assert api.all("cases/")[0]["signer"] in printed
    bundle = cases.unzipped((tmp_path / "case.zip").read_bytes())
    assert b"Where is the supply contract?" in bundle[f"conversations/{chat}/conversation.txt"]
