from playwright.sync_api import expect

from tests.browser.visitor import accessibility_faults, answers, button, composer, send
from tests.support.model import ANSWER, Say, ScriptedModel


def test_an_admin_sees_what_will_stop_and_a_member_goes_on_with_one_click(stack, visit, model):
    admin = stack.client()
    member = stack.client("member", tenant=admin.tenant)
    with ScriptedModel() as allowed:
        admin.profile(allowed, name="Team model", shared=True)
        mine = member.profile(model, name="Mine")["id"]
        idle, running = (member.conversation(title="T", profile=mine) for _ in range(2))
        person = visit(stack, member)
        person.tolerate("status of 403")
        page = person.open(f"/c/{idle}/")
        expect(button(page, "Model: Mine")).to_be_visible()
        model.queue(step := Say("Looking", calls=[("nothing", {})], pause_after=1))
        turn = member.start(running, "Look it up")
        step.wait_paused()

        settings = visit(stack, admin).open("/settings/policy/")
        settings.get_by_label("Allow personal models").uncheck()
        button(settings, "Review and save").click()
        expect(settings.get_by_role("dialog")).to_contain_text(f"{member.email} · {model.address} · 2 chats")
        assert admin.get("tenant/")["personal_profiles"] is True
        assert accessibility_faults(settings) == []
        button(settings, "Save the policy").click()
        expect(settings.get_by_text("The policy is saved.")).to_be_visible()
        step.release()
        member.ended(turn)

        send(page, "My question")
        expect(button(page, "Send with Team model")).to_be_visible()
        expect(page.get_by_text("does not allow personal models")).to_be_visible()
        expect(composer(page)).to_have_value("My question")
        button(page, "Send with Team model").click()
        expect(answers(page)).to_contain_text(ANSWER)
        expect(composer(page)).to_have_value("")

        page.goto(f"/c/{running}/")
        button(page, "Continue with Team model").click()
        expect(answers(page).last).to_contain_text(ANSWER)
        expect(button(page, "Model: Team model")).to_be_visible()
        assert len(model.requests) == 1
