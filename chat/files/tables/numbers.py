"""Reads a number as people write it: 1,234.50, 1.234,50 €, (12), 1'000.-, 12 %."""

import re
from typing import NamedTuple

CURRENCY_SIGNS = "$¢£¤¥֏؋৳฿៛₠-⃀﷼＄￡￥￦円元원"
CURRENCY_CODES = (
    "AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW MAD "
    "MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RMB RON RSD RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"
)
_CURRENCY = (
    rf"[A-Z]{{0,2}}[{CURRENCY_SIGNS}](?:US|CA)?|{'|'.join(CURRENCY_CODES.split())}"
    r"|(?:[Kk]r|S?Fr|Rs|Rp|руб|грн|лв)\.?|zł|Kč|Ft|lei|TL|[Ee]uros?"
)
_MEASURE = "%|％|°[CF]|[km]?g|t|[kcm]?m|m[²³]|m?[lL]|h|hrs?|min|k?Wh?|lbs?|oz|mi|pcs|Stk"
SHAPE = re.compile(
    rf"(?P<open>\()? ?(?P<sign>[-+])? ?(?P<before>{_CURRENCY})? ?(?P<inner>[-+(])? ?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?:[.,]-{1,2}|\.)?(?P<exponent>[eE][-+]?\d{1,2})?"
    rf"(?P<minus>-)? ?(?P<early>\))? ?(?P<after>{_CURRENCY}|{_MEASURE})? ?(?P<close>[-)])?"
)
PLAIN = re.compile(r"-?[0-9]+")
ALIKE = str.maketrans("\u00a0\u202f\u2009−–－△▲’٫．٬，（）", "   -----'..,,()", "\u200e\u200f\u061c")


def _grouped(marks: str, point: str) -> re.Pattern[str]:
    # Groups of two before the last are India's.
    return re.compile(
        rf"(?:\d*|(?!0)\d{{1,3}}([{marks}])(?:(?:\d{{3}}\1)*|(?:\d\d\1)+)\d{{3}})(?:[{point}]\d+)?"
    )


WITH_POINT, WITH_COMMA = _grouped(",' ", "."), _grouped(".' ", ",")
WITHOUT_GROUPS = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}


class Number(NamedTuple):
    """Its value if the decimal mark is a point, and if it is a comma. None where it cannot be that."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""


def read(cell: str) -> Number | None:
    if PLAIN.fullmatch(cell):
        return Number(float(cell), float(cell))
    if not (found := SHAPE.fullmatch(cell if cell.isascii() else cell.translate(ALIKE))):
        return None
    marks = "".join(filter(None, found.group("open", "sign", "inner", "minus", "early", "close")))
    if marks not in ("", "+", "-", "()"):
        return None
    digits, exponent, sign = found["digits"], found["exponent"] or "", -1 if marks in ("-", "()") else 1
    point, comma = (
        sign * float(digits.translate(WITHOUT_GROUPS[mark]) + exponent) if shape.fullmatch(digits) else None
        for mark, shape in ((".", WITH_POINT), (",", WITH_COMMA))
    )
    if point is None and comma is None:
        return None
    return Number(point, comma, found["after"] or found["before"] or "")
