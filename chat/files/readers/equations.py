"""Writes an equation on one line, from Office's markup or from MathML."""

import re
from xml.etree.ElementTree import Element

from chat.files.readers.package import is_on, value


def from_office(element: Element | None) -> str:
    if element is None or element.tag.endswith("Pr") or element.tag in ("del", "moveFrom"):
        return ""
    node = element

    def part(tag: str) -> str:
        return from_office(node.find(tag))

    def each(tag: str) -> list[str]:
        return [from_office(child) for child in node.findall(tag)]

    match element.tag:
        case "t":
            return element.text or ""
        case "f":
            sign = " choose " if value(element, "fPr/type") == "noBar" else "/"
            return f"({_unit(part('num'))}{sign}{_unit(part('den'))})"
        case "sSup" | "sSub" | "sSubSup":
            return part("e") + _scripts(part("sub"), part("sup"))
        case "sPre":
            return _scripts(part("sub"), part("sup")) + part("e")
        case "rad":
            return _root(part("e"), part("deg"))
        case "d":
            inside = value(element, "dPr/sepChr", "|").join(each("e"))
            return value(element, "dPr/begChr", "(") + inside + value(element, "dPr/endChr", ")")
        case "nary":
            return f"{value(element, 'naryPr/chr', '∫')}{_scripts(part('sub'), part('sup'))}({part('e')})"
        case "func":
            return f"{part('fName')}({part('e')})"
        case "limLow":
            return part("e") + _scripts(part("lim"), "")
        case "limUpp":
            return part("e") + _scripts("", part("lim"))
        case "acc":
            return _unit(part("e")) + value(element, "accPr/chr", "\u0302")
        case "bar":
            return f"bar({part('e')})"
        case "m":
            return f"[{'; '.join(each('mr'))}]"
        case "mr":
            return ", ".join(each("e"))
        case "eqArr":
            return "; ".join(each("e"))
        case "oMathPara":
            return "\n".join(map(from_office, element))
        case "phant" if (show := element.find("phantPr/show")) is not None and not is_on(show):
            return ""
    return "".join(map(from_office, element))


def from_mathml(element: Element) -> str:
    parts = [from_mathml(child) for child in element]
    match element.tag, parts:
        case (("annotation" | "annotation-xml"), _):
            return ""
        case "mfrac", [above, below]:
            return f"({_unit(above)}/{_unit(below)})"
        case (("msup" | "mover"), [base, above]):
            return base + _scripts("", above)
        case (("msub" | "munder"), [base, below]):
            return base + _scripts(below, "")
        case (("msubsup" | "munderover"), [base, below, above]):
            return base + _scripts(below, above)
        case "msqrt", _:
            return _root("".join(parts), "")
        case "mroot", [base, degree]:
            return _root(base, degree)
        case "mfenced", _:
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
        case "mtable", _:
            return f"[{'; '.join(parts)}]"
        case "mtr", _:
            return ", ".join(parts)
    return (element.text or "").strip() + "".join(parts)


def _unit(text: str) -> str:
    return text if re.fullmatch(r".|\d+|\([^()]*\)", text) else f"({text})"


def _scripts(below: str, above: str) -> str:
    return (f"_({below})" if below else "") + (f"^({above})" if above else "")


def _root(base: str, degree: str) -> str:
    return f"({base})^(1/{_unit(degree)})" if degree else f"√({base})"
