from playwright.sync_api import expect

from tests.browser.visitor import choose
from tests.support.files import SCANNED, at, pdf


def test_what_was_not_read_is_told_before_sending_and_the_text_can_be_opened(visitor, api, model):
    lease = pdf(at(50, 700, "The signed terms follow."), SCANNED)
    page = visitor.open(f"/c/{api.conversation(title='Lease')}/")
    dialog, send = page.get_by_role("dialog"), page.get_by_role("button", name="Send", exact=True)
    page.locator(".composer input[type=file]").set_input_files(
        {"name": "lease.pdf", "mimeType": "application/pdf", "buffer": lease}
    )
    page.get_by_role("button", name="Show the text read from lease.pdf").click()
    expect(dialog).to_contain_text("The signed terms follow.")
    page.keyboard.press("Escape")
    send.click()
    expect(dialog).to_contain_text("lease.pdf: Not read, being a scan or a picture: page 2.")
    dialog.get_by_text("The text that was read").click()
    expect(dialog).to_contain_text("The signed terms follow.")
    dialog.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("alert")).to_contain_text("The message was not sent.")
    assert model.of("turn") == []

    send.click()
    dialog.get_by_role("button", name="Send anyway").click()
    page.get_by_label("Attached files").get_by_role(
        "button", name="Show the text read from lease.pdf"
    ).click()
    expect(dialog).to_contain_text("The signed terms follow.")

    project = api.post("projects/", name="Flat")["id"]
    api.call("POST", f"projects/{project}/files/", files={"file": ("lease.pdf", lease)})
    page = visitor.open(f"/projects/{project}/")
    expect(page.get_by_text("being a scan or a picture: page 2.")).to_be_visible()
    choose(page, "Actions for lease.pdf", "Show the text that was read")
    expect(page.get_by_role("dialog")).to_contain_text("The signed terms follow.")
