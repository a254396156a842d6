import re
import zipfile

from playwright.sync_api import expect

from tests.archive.imports.exports import chatgpt, encoded, long_chat
from tests.archive.imports.test_imports import outcome
from tests.browser.visitor import PHONE, accessibility_faults, answers, button, choose, composer, say, send
from tests.support.files import png
from tests.support.model import ANSWER, Say

GIVE = """(box, type) => {
  const data = new DataTransfer();
  data.items.add(new File(["Given by " + type], type + ".txt"));
  const options = {bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data};
  box.dispatchEvent(type === "drop" ? new DragEvent(type, options) : new ClipboardEvent(type, options));
}"""
RICH = r"""It costs $5 or $10, and $e^{i\pi} = -1$ holds.

$$
\int_0^1 x\,dx = \frac{1}{2}
$$

```mermaid
graph LR
  Start --> Finish
```

مرحبا بالعالم
"""


def file(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def test_files_are_picked_dropped_and_pasted_and_a_bad_one_loses_nothing(visitor, api, model):
    visitor.tolerate("status of 400")
    page = visitor.open()
    with page.expect_file_chooser() as chooser:
        choose(page, "Add", "Attach files")
    chooser.value.set_files([file("photo.png", png("teal", (300, 200))), file("program.exe", b"MZ\0\0")])
    for how in ("drop", "paste"):
        composer(page).evaluate(GIVE, how)
    send(page, "What are these?")
    expect(page.get_by_role("alert")).to_contain_text("program.exe cannot be read")
    button(page, "Remove program.exe").click()
    button(page, "Send").click()

    expect(answers(page)).to_contain_text(ANSWER)
    expect(page.get_by_role("img", name="photo.png")).to_have_js_property("naturalWidth", 300)
    assert "Given by drop" in model.of("turn")[0].messages[0]["content"][0]["text"]
    with page.expect_download() as download:
        page.get_by_role("link", name="paste.txt").click()
    assert download.value.path().read_text() == "Given by paste"


def test_a_teammate_watches_a_shared_chat_and_forks_it(visitor, visit, stack, api, model):
    teammate, conversation = stack.client("member", tenant=api.tenant), api.conversation(title="Plan")
    page = visitor.open(f"/c/{conversation}/")
    choose(page, "Chat actions", "Share")
    with page.expect_response("**/shares/?*"):
        page.get_by_label(teammate.email).check()
    assert accessibility_faults(page) == []

    reader = visit(stack, teammate, **PHONE)
    reader.tolerate("status of 404", "WebSocket")
    theirs = reader.open("/shared/")
    theirs.get_by_role("link", name="Plan").click()
    model.queue(held := Say("one two three", pause_after=2))
    api.start(conversation, "Count")
    expect(answers(theirs)).to_contain_text("one two")
    expect(composer(theirs)).to_have_count(0)
    held.release()
    expect(answers(theirs)).to_contain_text("three")
    button(theirs, "Fork it to go on").click()
    expect(composer(theirs)).to_be_visible()

    theirs.go_back()
    expect(theirs.get_by_text(f"Shared by {api.email}")).to_be_visible()
    page.get_by_label(teammate.email).uncheck()
    expect(theirs.get_by_text("This chat is not here")).to_be_visible()


def test_projects_prompts_pins_and_bulk_changes(visitor, api, model):
    for title in ("Old one", "Old two"):
        api.conversation(title=title)
    page = visitor.open("/settings/prompts/")
    button(page, "New prompt").click()
    page.get_by_label("Name").fill("Résumé")
    page.get_by_label("Text", exact=True).fill("Sum this up: ")
    button(page, "Save").click()
    button(page, "New project").click()
    page.get_by_label("Name").fill("Flat")
    page.get_by_label("Standing rules").fill("- Answer in French.\n\n")
    button(page, "Save").click()
    with page.expect_file_chooser() as chooser:
        button(page, "Add files").click()
    chooser.value.set_files(file("lease.txt", b"Rent is 900."))
    expect(page.get_by_text("12 characters")).to_be_visible()

    composer(page).press("/")
    page.keyboard.type("resume\n")
    expect(composer(page)).to_have_value("Sum this up: ")
    page.keyboard.type("the lease\n")
    expect(answers(page)).to_contain_text(ANSWER)
    assert re.search(
        r"\n- Answer in French.\n.*Rent is 900.*Sum this up: the lease", model.of("turn")[0].text, re.DOTALL
    )
    choose(page, "Chat actions", "Pin chat")
    expect(page.get_by_role("heading", name="Pinned")).to_be_visible()

    page.keyboard.press("Control+K")
    expect(page.get_by_role("option").first).to_be_visible()
    page.keyboard.type("all ch\n")
    for title in ("Old one", "Old two"):
        page.get_by_label(f"Select {title}").check()
    button(page, "Delete").click()
    button(page.get_by_role("dialog"), "Delete").click()
    expect(page.get_by_role("list", name="Chats").get_by_role("listitem")).to_have_text([re.compile("Flat$")])


def test_another_model_answers_and_the_two_are_compared(visitor, api, model):
    api.profile(model, name="Large", model="scripted-large")
    page = visitor.open()
    say(page, "Hi", ANSWER)
    model.queue("A longer greeting.")
    choose(page, "Regenerate with another model", "Large")
    expect(answers(page)).to_contain_text("A longer greeting.")
    button(page, "Compare answers").click()
    first, second = (page.get_by_role("region", name=f"Answer {n}") for n in (1, 2))
    expect(second).to_contain_text("scripted-large")
    assert first.bounding_box()["y"] == second.bounding_box()["y"]
    button(first, "Use this one").click()
    expect(answers(page)).to_contain_text(ANSWER)


def test_maths_and_diagrams_load_only_when_used(visitor, api, model):
    page = visitor.open()
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    say(page, "Hi", ANSWER)
    assert not [url for url in fetched if re.search("katex|maths|diagram", url)]
    model.queue(RICH)
    say(page, "Show me", "It costs $5 or $10")
    expect(page.locator(".katex")).to_have_count(2)
    expect(page.get_by_role("img", name="Diagram")).to_have_attribute("src", re.compile("Finish"))
    expect(page.get_by_text("مرحبا بالعالم")).to_have_css("direction", "rtl")
    assert accessibility_faults(page) == []


def test_a_turn_that_ends_elsewhere_leaves_a_sign(visitor, api, model):
    conversation = api.conversation(title="Slow")
    page = visitor.open(f"/c/{conversation}/")
    model.queue(held := Say("one two", pause_after=1))
    send(page, "Count")
    expect(answers(page)).to_contain_text("one")
    page.get_by_role("link", name="New chat").click()
    held.release()
    expect(page).to_have_title("(1) New chat · xsession")
    page.get_by_role("img", name="New answer").click()
    expect(page).to_have_title("Slow · xsession")


def test_history_comes_in_and_goes_out(visitor, api):
    page = visitor.open("/settings/data/")
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file").click()
    chooser.value.set_files(file("conversations.json", encoded([chatgpt(), {"title": "Torn"}])))
    expect(page.get_by_role("list", name="Imports")).to_contain_text(
        re.compile("1 imported, 1 skipped.*Torn")
    )
    expect(page.get_by_role("link", name="Rain")).to_be_visible()
    with page.expect_download() as download:
        button(page, "Export mine").click()
    assert len(zipfile.ZipFile(download.value.path()).namelist()) == 2


def test_reading_far_back_keeps_the_page_light(visitor, api):
    outcome(api, encoded([long_chat("Long", 250, size=1)]))
    page = visitor.open(f"/c/{api.all('conversations/')[0]['id']}/")
    while not page.get_by_text("Hello", exact=True).count():
        page.get_by_role("region", name="Messages").evaluate("box => box.scrollTo(0, 0)")
    assert page.get_by_role("article").count() <= 320
    button(page, "Go to the latest message").click()
    expect(page.get_by_text("Part 499?")).to_be_in_viewport()


def test_a_draft_keeps_its_files_and_a_path_and_stays_on_a_phones_screen(visit, stack, api):
    api.post("prompts/", name="Review", text="Review this")
    project = api.post("projects/", name="Atlas")["id"]
    conversation = api.conversation(
        title="A long title for a narrow screen", project=project, session_id="job-1"
    )
    api.post(f"conversations/{conversation}/shares/", member=None)
    page = visit(stack, api, viewport={"width": 360, "height": 700}).open(f"/c/{conversation}/")
    expect(button(page, "Shared")).to_be_visible()
    page.locator(".composer input[type=file]").set_input_files(
        [file(f"notes-number-{n}.txt", b"x") for n in range(22)]
    )
    expect(page.get_by_text("Those from notes-number-20.txt on were left out.")).to_be_visible()
    expect(button(page, "Send")).to_be_in_viewport(ratio=1)
    composer(page).press("/")
    page.get_by_label("Find a prompt").fill("etc/hosts")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Project Atlas").click()
    page.go_back()
    expect(page.get_by_role("list", name="Files to send").get_by_role("listitem")).to_have_count(20)
    page.reload()
    expect(page.get_by_role("list", name="Files to send").get_by_role("listitem")).to_have_count(20)
    expect(composer(page)).to_have_value("/etc/hosts")


def test_escape_stops_another_models_answer_and_that_model_continues_it(visitor, api, model):
    conversation = api.conversation(title="Compare")
    api.profile(model, name="Large", model="scripted-large")
    api.say(conversation, "Hi")
    page = visitor.open(f"/c/{conversation}/")
    model.queue(Say("one two three", pause_after=2), "Python هي لغة برمجة جميلة.")
    choose(page, "Regenerate with", "Large")
    expect(answers(page)).to_contain_text("one two")
    page.get_by_label("Messages").focus()
    page.keyboard.press("Escape")
    button(page, "Continue").click()
    expect(page.get_by_text("لغة")).to_have_attribute("dir", "rtl")
    assert model.of("turn")[-1].body["model"] == "scripted-large"


def test_a_refused_file_is_named_and_holds_up_no_other(visitor, api):
    visitor.tolerate("status of 400")
    page = visitor.open(f"/projects/{api.post('projects/', name='Atlas')['id']}/")
    with page.expect_file_chooser() as chooser:
        button(page, "Add files").click()
    chooser.value.set_files([file("logo.png", png()), file("last.txt", b"Text")])
    expect(page.get_by_role("alert")).to_contain_text("logo.png: A project holds documents.")
    expect(button(page, "Remove last.txt")).to_be_visible()
