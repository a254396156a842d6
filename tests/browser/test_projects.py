from playwright.sync_api import expect

from tests.browser.visitor import PHONE, accessibility_faults, answers, button, choose, send
from tests.support.model import ANSWER

DROP = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
  document.querySelector(".project-files").dispatchEvent(drop);
}"""


def test_many_files_are_dropped_and_one_is_replaced_and_one_removed(visitor, api):
    url = f"projects/{api.post('projects/', name='Handbook')['id']}/"
    page = visitor.open(f"/{url}")
    files = page.get_by_role("region", name="Files")
    expect(files).to_contain_text("Drop files or a folder here")

    page.evaluate(DROP, [["broken.docx", "PK\x03\x04 no more"], *([f"{n}.txt", "Text"] for n in range(10))])

    expect(files.get_by_text("4 characters")).to_have_count(10)
    button(files, "1 not read").click()
    expect(files.get_by_role("listitem")).to_have_count(1)
    expect(files).to_contain_text("It is damaged")
    assert accessibility_faults(page) == []
    button(files, "Remove broken.docx").click()
    button(page.get_by_role("dialog"), "Remove").click()
    with page.expect_file_chooser() as chooser:
        choose(files, "Actions for 3.txt", "Replace")
    chooser.value.set_files({"name": "new.txt", "mimeType": "text/plain", "buffer": b"New text"})
    expect(files).to_contain_text("8 characters")
    assert {file["name"] for file in api.all(f"{url}files/")} == {
        "new.txt",
        *(f"{n}.txt" for n in "012456789"),
    }
    with page.expect_download() as download:
        choose(files, "Actions for new.txt", "Download")
    assert download.value.path().read_bytes() == b"New text"


def test_a_teammate_chats_with_the_projects_model_and_cannot_change_it(visit, visitor, stack, api, model):
    api.patch("tenant/", default_profile=api.profile(model, name="Usual", shared=True)["id"])
    api.profile(model, name="Legal", model="scripted-large", shared=True)
    url = f"projects/{api.post('projects/', name='Leases', rules=['Answer in French.'])['id']}/"
    api.call("POST", f"{url}files/", files={"file": ("lease.txt", b"Rent is 900.")})
    page = visitor.open(f"/{url}")
    choose(page, "Project actions", "Edit")
    page.get_by_role("dialog").get_by_label("Model").select_option(label="Legal")
    button(page, "Save").click()
    choose(page, "Project actions", "Edit")
    page.get_by_label("Name").fill("Leases and rents")
    button(page, "Save").click()
    choose(page, "Project actions", "Share")
    page.get_by_label("Everyone in").click()
    expect(page.get_by_text("Shared with everyone in")).to_be_visible()

    page = visit(stack, stack.client("member", tenant=api.tenant), **PHONE).open(f"/{url}")
    expect(button(page, "Actions for lease.txt")).to_be_visible()
    for name in ("Project actions", "Add files", "Remove lease.txt"):
        expect(button(page, name)).to_have_count(0)
    send(page, "What is the rent?")

    expect(answers(page)).to_contain_text(ANSWER)
    asked = model.of("turn")[0]
    assert asked.body["model"] == "scripted-large"
    assert "Answer in French." in asked.text
    assert "Rent is 900." in asked.text
