from playwright.sync_api import expect

from tests.archive.imports.exports import encoded, gpt_line, gpt_message, zipped
from tests.archive.imports.test_imports import outcome
from tests.browser.visitor import button


def test_the_import_page_says_what_arrived_and_names_all_that_did_not(visitor, api):
    attached = {"attachments": [{"id": f"file-{n}", "name": f"<b>plan {n}.pdf"} for n in range(12)]}
    outcome(api, encoded([gpt_line("Hi", "Hello", title="Roof")]))
    grown = gpt_line("Hi", "Hello", gpt_message("user", "See", metadata=attached), "Seen", title="Roof")
    page = visitor.open("/settings/data/")
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file").click()
    data = zipped({"conversations.json": encoded([grown]), "user.json": b'{"id": "me"}'})
    chooser.value.set_files({"name": "export.zip", "mimeType": "application/zip", "buffer": data})

    row = page.get_by_role("list", name="Imports").get_by_role("listitem").filter(has_text="export.zip")
    expect(row).to_contain_text("1 imported (1 extended), 0 skipped")
    expect(row).to_contain_text("Arrived: 2 messages")
    row.get_by_text("Other files in the ZIP (1)").click()
    expect(row).to_contain_text("user.json")
    row.get_by_text("Files that the export names but does not hold (12)").click()
    button(row, "Show all").click()
    expect(page.get_by_role("dialog").get_by_role("listitem").last).to_have_text("“Roof”: <b>plan 11.pdf")
