"""What is wrong with a page as it stands: for axe in both themes, on a narrow phone, and for the Tab key."""

from playwright.sync_api import expect

from tests.browser.visitor import PHONE, accessibility_faults

NARROW = PHONE | {"viewport": {"width": 360, "height": 700}}
MOST_TABS = 40

WRONG_WIDTHS = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const wide = all("html, .page, .transcript, .composer, .panel .scrolls, .approval, dialog[open]")
    .filter((box) => box.scrollWidth > box.clientWidth || box.offsetWidth > screen.width);
  const squeezed = all(".row-text, .notice-text").filter((box) => box.offsetWidth && box.offsetWidth < 110);
  return [
    ...wide.map((box) => ["too wide", box.className || box.tagName]),
    ...squeezed.map((box) => ["squeezed", box.outerHTML]),
  ];
}"""

# Notes each control that Tab lands on, and returns how many presses should reach them all.
WATCH_TABS = """(most) => {
  const root = document.querySelector("dialog[open], .panel") ?? document.body;
  const kinds = "a[href], button, input:not([type=radio]), select, textarea, summary";
  const controls = [...root.querySelectorAll(kinds)]
    .filter((each) => each.checkVisibility({ visibilityProperty: true }) && !each.matches(":disabled"))
    .filter((each) => !each.closest("[inert], [role=listbox], .scrim"))
    .slice(0, most);
  window.tabs = { missed: new Set(controls), faults: [] };
  onkeyup = () => {
    const control = document.activeElement;
    if (!tabs.missed.delete(control)) return;
    const style = getComputedStyle(control);
    const onTop = ({ left, right, top, bottom }) => {
      const x = (Math.max(left, 0) + Math.min(right, innerWidth)) / 2;
      const y = (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2;
      return [left + 4, x, right - 4].some((x) => control.contains(document.elementFromPoint(x, y)));
    };
    if (style.opacity === "0" || ![...control.getClientRects()].some(onTop))
      tabs.faults.push(["focus is hidden", control.outerHTML]);
    if (style.outlineStyle === "none" && !control.matches(":read-write"))
      tabs.faults.push(["focus is not marked", control.outerHTML]);
  };
  controls[0]?.focus();
  if (controls.length) tabs.missed.delete(document.activeElement);
  return controls.length;
}"""
TAB_FAULTS = """() => [...tabs.missed]
  .filter((each) => each.isConnected)
  .map((each) => ["Tab misses it", each.outerHTML])
  .concat(tabs.faults)"""


def keyboard_faults(page):
    """Presses Tab through the first controls of the page, or of its dialog or panel."""
    controls = page.evaluate(WATCH_TABS, MOST_TABS)
    for _ in range(controls - 1):
        page.keyboard.press("Tab")
    # Tab also stops at a box that scrolls, a group of radio buttons, and the parts of a date.
    for _ in range(MOST_TABS):
        if not page.evaluate("tabs.missed.size"):
            break
        page.keyboard.press("Tab")
    return page.evaluate(TAB_FAULTS)


def page_faults(page):
    """Gives (address, fault, element) for each fault. Only colours differ in the dark theme."""
    expect(page.get_by_role("heading").first).to_be_attached()
    expect(page.locator(".skeleton:visible")).to_have_count(0)
    found = accessibility_faults(page) + page.evaluate(WRONG_WIDTHS)
    page.emulate_media(color_scheme="dark")
    found += accessibility_faults(page, only=["color-contrast", "link-in-text-block"])
    page.emulate_media(color_scheme="light")
    return [(page.url, *fault) for fault in found + keyboard_faults(page)]
