"""What a Word file keeps apart from its text: styles, list numbers and symbol fonts."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from chat.files.readers import notation
from chat.files.readers.notation import Look
from chat.files.readers.package import Package, is_on, value, whole

NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
SYMBOL_FONTS = {
    "Symbol": str.maketrans(
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ£³±´¸¹»¥®¬Öå·°ÒÓÔ",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤≥±×÷≠≈∞→←√∑•°®©™",
    )
    | {ord(same): ord(same) for same in " 0123456789!#%&()+,-./:;<=>?[]_{|}"},
    "Wingdings": str.maketrans(" oq¨xýþûüJL§àèß", " ☐☐☐☒☒☑✗✓☺☹▪→→←"),
    "Wingdings 2": str.maketrans(" £OPQRST", " ☐✗✓☒☑☒☒"),
}


class Styles:
    def __init__(self, package: Package, main: str) -> None:
        def entries(kind: str, tag: str, key: str) -> dict[str, Element]:
            found = (entry for root in roots[kind] for entry in root.findall(tag))
            return {entry.get(key, ""): entry for entry in found}

        roots = {
            kind: list(map(package.xml, package.related(main, kind))) for kind in ("styles", "numbering")
        }
        self._styles = entries("styles", "style", "styleId")
        self._lists = entries("numbering", "num", "numId")
        self._schemes = entries("numbering", "abstractNum", "abstractNumId")
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def look(self, run: Element, paragraph: Element) -> Look:
        sources = [run, *self._chain(value(run, "rPr/rStyle")), *self._chain(value(paragraph, "pPr/pStyle"))]
        # The nearest source has the last word.
        found = {
            setting.tag: setting
            for source in reversed(sources)
            for settings in source.findall("rPr")
            for setting in settings
        }
        shift = {"superscript": 1, "subscript": -1}.get(value(found.get("vertAlign"), "."), 0)
        return Look(
            shift, is_on(found.get("strike")) or is_on(found.get("dstrike")), is_on(found.get("vanish"))
        )

    def next_number(self, paragraph: Element) -> str:
        """Counts a paragraph in its list, and returns the number or bullet that Word shows before it."""
        style = value(paragraph, "pPr/pStyle")
        sources = [paragraph, *self._chain(style)]
        list_id = next(filter(None, (value(source, "pPr/numPr/numId") for source in sources)), "")
        if list_id not in self._lists:
            return ""
        scheme_id, levels = self._levels(list_id)
        of_style = (str(at) for at, level in levels.items() if style and value(level, "pStyle") == style)
        stated = [value(source, "pPr/numPr/ilvl") for source in sources]
        if (depth := whole(next(filter(None, [stated[0], *of_style, *stated]), ""))) not in levels:
            return ""
        counts = self._count(list_id, scheme_id, levels, depth)
        if value(levels[depth], "numFmt") == "bullet":
            return "  " * min(depth, 8) + "- "

        def number(match: re.Match[str]) -> str:
            level = levels.get(at := int(match[1]) - 1)
            count, form = counts.get(at, whole(value(level, "start"))), value(level, ".//numFmt")
            if is_on(levels[depth].find("isLgl")):
                return str(count)
            special = {"none": "", "decimalZero": f"{count:02}"}
            return special.get(form, notation.numeral(count, NUMERALS.get(form, "1")))

        label = re.sub(r"%(\d)", number, value(levels[depth], "lvlText"))
        return f"{label} " if label else ""

    def _count(self, list_id: str, scheme_id: str, levels: dict[int, Element], depth: int) -> dict[int, int]:
        # Lists of one scheme count on from each other, unless one says where it starts.
        counts = self._counts.setdefault(scheme_id, {})
        restart = value(self._lists[list_id], f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and (list_id, depth) not in self._begun:
            counts.pop(depth, None)
        self._begun.add((list_id, depth))
        counts[depth] = counts.get(depth, whole(restart or value(levels[depth], "start")) - 1) + 1
        for at, level in levels.items():
            if at < depth:
                counts.setdefault(at, whole(value(level, "start")))
            elif at > depth and depth < whole(value(level, "lvlRestart"), at):
                counts.pop(at, None)
        return counts

    def _levels(self, list_id: str) -> tuple[str, dict[int, Element]]:
        own = self._lists[list_id]
        scheme_id = value(own, "abstractNumId")
        if linked := value(self._schemes.get(scheme_id), "numStyleLink"):
            scheme_id = value(
                self._lists.get(value(self._styles.get(linked), "pPr/numPr/numId")), "abstractNumId"
            )
        levels = [*self._schemes.get(scheme_id, own).findall("lvl"), *own.findall("lvlOverride/lvl")]
        return scheme_id, {whole(level.get("ilvl")): level for level in levels}

    def _chain(self, name: str) -> Iterator[Element]:
        seen = set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield (style := self._styles[name])
            name = value(style, "basedOn")


def from_symbol_font(text: str, font: str) -> str:
    """Translates text in a font whose letters are signs. An unknown sign becomes U+FFFD."""
    if not font.startswith(("Symbol", "Wingdings", "Webdings")):
        return text
    signs = SYMBOL_FONTS.get(font, {})
    codes = (code - 0xF000 if 0xF000 <= code <= 0xF0FF else code for code in map(ord, text))
    return "".join(chr(signs.get(code, 0xFFFD) if code < 0x100 else code) for code in codes)
