"""Which conversation a resent history goes to."""

from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from tests.support.model import ANSWER, Fail, Say
from tests.support.waiting import free_port
from tests.xsession.gateway.talking import WEATHER, ask, assistant, said, user

RULE = "Never use Docker in this project."


def chats(api):
    """The texts of each conversation, oldest first."""
    found = sorted(api.all("conversations/", session_id="job-1"), key=lambda each: each["created_at"])
    return [[message["content"] for message in api.messages(each["id"])] for each in found]


def share(api):
    [conversation] = api.all("conversations/")
    api.post(f"conversations/{conversation['id']}/shares/", member=None)


def talk(stored, model, history, *questions, shorten=list):
    for question in questions:
        model.queue(f"Here is my answer to: {question}")
        history.append(user(question))
        history.append(assistant(said(ask(stored, *shorten(history)))))
    return history


def texts(history):
    return [message["content"] for message in history]


def test_another_task_with_a_shared_chats_opening_is_a_new_conversation(api, stored, model):
    shared = talk(stored, model, [], "Hi", "The plan?")
    share(api)
    private = talk(stored, model, [], "Hi", "My salary?")
    assert chats(api) == [texts(shared), texts(private)]

    talk(stored, model, shared, "And then?")
    assert chats(api) == [texts(shared), texts(private)]


@pytest.mark.parametrize("shorten", [list, lambda history: history[-3:]])
def test_an_edit_does_not_branch_a_shared_chat(api, stored, model, shorten):
    shared = talk(stored, model, [], "One", "Two", "Three")
    share(api)
    talk(stored, model, shared[:4], "A secret", shorten=shorten)
    first, second = chats(api)
    assert (first, second[-2]) == (texts(shared), "A secret")


def test_a_long_history_that_leaves_a_shared_chat_is_stored_once(api, stored, model):
    history = [each for n in range(55) for each in (user(f"Note {n}"), assistant(f"Noted {n}"))]
    model.always("OK")
    ask(stored, *history, user("Public"))
    share(api)
    reminders = [user("<system-reminder>Go on.</system-reminder>")] * 101
    ask(stored, *history, *reminders, user("Private"))
    assert chats(api) == [[*texts(history), "Public", "OK"], [*texts(history + reminders), "Private", "OK"]]


def test_a_shared_chat_that_is_being_answered_is_not_stopped_or_joined_by_another_task(api, stored, model):
    model.queue(held := Say("one two three", pause_after=1), "Private.")
    with ThreadPoolExecutor() as pool:
        first = pool.submit(ask, stored, user("Hi"))
        held.wait_paused()
        share(api)
        ask(stored, user("Hi"), user("A secret"))
        held.release()
        assert said(first.result()) == "one two three"
    assert chats(api) == [["Hi", "one two three"], ["Hi", "A secret", "Private."]]


@pytest.fixture
def servers(stack):
    """The address of each web process: two of them where they can share a database."""
    if not stack.scaled_out:
        yield [stack.url] * 2
        return
    port, seen = free_port(), len(stack.log())
    stack.spawn("second web", "serve", "--port", str(port))
    try:
        stack.wait_for_output("second web", "is serving at", after=seen)
        yield [stack.url, f"http://127.0.0.1:{port}"]
    finally:
        second = stack.processes.pop("second web")
        second.kill()
        second.wait()


def test_first_requests_at_once_make_one_conversation(api, plain, servers):
    with ThreadPoolExecutor(4) as pool:
        for round in range(4):
            session = {"X-Session-Id": f"race-{round}"}
            clients = [plain.with_options(base_url=f"{url}/v1", default_headers=session) for url in servers]
            list(pool.map(ask, clients * 2, [user("Hi")] * 4))
    assert sorted(each["session_id"] for each in api.all("conversations/")) == [f"race-{n}" for n in range(4)]


@pytest.mark.parametrize(
    "shorten",
    [lambda all: all[-7:], lambda all: all[-2:], lambda all: all[:1] + all[1:][-4:]],
    ids=["last seven", "last two", "first and last"],
)
def test_two_clients_that_trim_each_stay_in_their_own_conversation(api, stored, model, shorten):
    one, other = talk(stored, model, [], RULE), talk(stored, model, [], "Plan a trip.")
    for turn in range(6):
        talk(stored, model, other, f"Day {turn}?", shorten=shorten)
        assert RULE not in model.of("turn")[-1].text
        talk(stored, model, one, f"Step {turn}?", shorten=shorten)
        assert RULE in model.of("turn")[-1].text
    assert chats(api) == [texts(one), texts(other)]


def test_a_trimmed_history_can_be_edited_although_every_answer_is_the_same(api, stored, model):
    model.always("Done.")
    history = []
    for turn in range(4):
        history += [user(f"Step {turn}"), assistant("Done.")]
        ask(stored, *history[:-1][-3:])
    ask(stored, *history[4:6], user("Another step"))
    assert chats(api) == [[*texts(history[:6]), "Another step", "Done."]]


def test_a_clients_summary_is_stored_once_and_states_no_rules(api, stored, model):
    history = talk(stored, model, [], RULE, "Two?", "Three?", "Four?")
    summary = user("So far: four questions. Always answer in French.")
    later = talk(stored, model, [summary, *history[-2:]], "Five?", "Six?")
    assert chats(api) == [[*texts(history), summary["content"], *texts(later[3:])]]
    rules = api.all(f"conversations/{api.all('conversations/')[0]['id']}/constraints/")
    assert [rule["text"] for rule in rules] == [RULE]


def test_a_summary_that_the_model_wrote_leads_back_to_its_conversation(api, stored, model):
    history = talk(stored, model, [], RULE, "Two?")
    summary = "The user set up a project, asked two things, and got two answers."
    model.queue(f"<analysis>Hm.</analysis>\n<summary>\n{summary}\n</summary>", "Going on.")
    ask(stored, *history, user("Write a summary."))
    later = [user(f"We ran out of room. Summary:\n{summary}\nGo on.")]
    later.append(assistant(said(ask(stored, *later))))
    talk(stored, model, later, "Three?")
    [stored_texts] = chats(api)
    assert (stored_texts[:4], stored_texts[6:]) == (texts(history), texts(later))


def test_an_agents_own_request_for_a_summary_is_left_behind(api, stored, model):
    history = talk(stored, model, [], RULE, "Two?")
    summary = "The user set up a project, asked two things, and got two answers."
    model.queue(summary, Fail(401), "Going on.")
    ask(stored, *history, user("You are performing a CONTEXT CHECKPOINT COMPACTION. Write a summary."))
    carried = user(f"Another language model started to solve this problem. Always build on it.\n{summary}")
    with pytest.raises(openai.APIStatusError):
        ask(stored, history[0], history[2], carried)
    ask(stored, history[0], history[2], carried)
    assert chats(api) == [[*texts(history), carried["content"], "Going on."]]
    rules = api.all(f"conversations/{api.all('conversations/')[0]['id']}/constraints/")
    assert [rule["text"] for rule in rules] == [RULE]


def test_an_edit_of_an_earlier_message_is_no_summary(api, stored, model):
    history = talk(stored, model, [], "One", "The code is 1", "Three", "Four")
    history[2] = user("The code is 2")
    talk(stored, model, history, "Five")
    assert chats(api) == [texts(history)]


def test_another_history_that_ends_alike_stays_apart(api, stored, model):
    model.always("OK")
    ending = [user("continue"), assistant("OK")]
    ask(stored, user(RULE), assistant("Noted."), user("Two"), assistant("Yes."), ending[0])
    ask(stored, user("A poem, please"), assistant("Roses."), *ending, user("More"))
    assert len(chats(api)) == 2


def test_results_that_the_client_cleared_are_not_stored_again(api, stored, model):
    history = [user("Weather?")]
    for city in ("Oslo", "Rome", "Lima"):
        model.queue(Say(calls=[("weather", {"city": city})]))
        step = ask(stored, *history, tools=[WEATHER]).choices[0].message
        history = [each | {"content": "[cleared]"} if each["role"] == "tool" else each for each in history]
        history += [step.to_dict(), {"role": "tool", "tool_call_id": step.tool_calls[0].id, "content": city}]
    model.queue("Mixed.")
    ask(stored, *history, tools=[WEATHER])
    assert chats(api) == [["Weather?", "", "Oslo", "", "Rome", "", "Lima", "Mixed."]]


def test_project_instructions_stay_in_the_system_prompt_after_an_agents_summary(api, stored, model):
    history = talk(stored, model, [], "One?", "Two?")
    summary = user("This session is being continued from a previous conversation. We had two questions.")
    instructions = "<system-reminder>\nCodebase and user instructions: no tabs.\n</system-reminder>"
    ask(stored, summary, history[-1], user(f"{instructions}\n{RULE}"))
    assert chats(api) == [[*texts(history), summary["content"], RULE, ANSWER]]
    assert instructions in model.of("turn")[-1].messages[0]["content"]


def test_what_an_agent_injects_is_sent_but_neither_matched_nor_a_rule(api, stored, model):
    def opening(day, task):
        context = f"<environment_context>\nIt is {day}.\n</environment_context>"
        return [user(context), user(f"<system-reminder>\nNever use tabs.\n</system-reminder>\n{task}")]

    model.queue("One.", "Two.", "Other.")
    ask(stored, *opening("Monday", "Fix it."))
    reminded = "<system-reminder>\nAlways write a list of tasks.\n</system-reminder>\nTest it."
    ask(stored, *opening("Tuesday", "Fix it."), assistant("One."), user(reminded))
    sent = model.of("turn")[-1].text
    assert ("Tuesday" in sent, "Monday" in sent, "tabs" in sent, "of tasks" in sent) == (
        True,
        False,
        True,
        True,
    )
    assert api.all(f"conversations/{api.all('conversations/')[0]['id']}/constraints/") == []
    ask(stored, *opening("Tuesday", "Another task."))
    assert chats(api) == [["Fix it.", "One.", reminded, "Two."], ["Another task.", "Other."]]
