"""A control that writes acts once, however it is pressed twice."""

from playwright.sync_api import expect

from tests.browser.visitor import answers, button, composer


def test_a_repeated_key_an_impatient_click_and_a_form_of_the_servers_act_once(visitor, api, model):
    chat = api.conversation(title="Once")
    api.patch(f"quotas/{api.get('me/')['id']}/", tokens=10**6)
    page = visitor.open(f"/c/{chat}/")
    writes = []
    page.on("request", lambda request: request.method == "GET" or writes.append(request.method))

    composer(page).fill("Hello")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    good = button(answers(page), "Good answer")
    good.focus()
    # Another key comes between, as Tab would, or a quick answer would make the next Enter a slip too.
    page.keyboard.press("Shift")
    page.keyboard.down("Enter")
    expect(good).to_have_attribute("aria-pressed", "true")
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    assert (writes, len(api.all("ratings/"))) == (["POST", "PUT"], 1)

    held = []
    page.goto("/settings/usage/")
    page.route("**/quotas/*/", lambda route: held.append(route))
    button(page, "Remove").click()
    button(page, "Remove").click()
    expect(button(page, "Remove")).to_be_visible()
    held[0].continue_()
    expect(button(page, "Remove")).to_have_count(0)
    assert writes[2:] == ["DELETE"]

    page.goto("/admin/retention/hold/add/")
    page.get_by_label("Covers").select_option("tenant")
    page.get_by_label("Reason").fill("Case 7")
    # With no content to go to, the page stays, as it does while a slow answer is on its way.
    page.route("**/hold/add/", lambda route: route.fulfill(status=204))
    with page.expect_response("**/hold/add/"):
        button(page, "Place a legal hold").click()
    button(page, "Place a legal hold").click()
    page.get_by_label("Reason").press("Tab")
    page.keyboard.press("Enter")
    page.get_by_label("Reason").fill("Case 8")
    with page.expect_request(lambda request: "Case+8" in (request.post_data or "")):
        button(page, "Place a legal hold").click()
    assert writes[3:] == ["POST", "POST"]
