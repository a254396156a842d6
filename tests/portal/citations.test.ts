import assert from "node:assert/strict";
import { test } from "node:test";
import { splitCitations } from "../../xsession/portal/src/markdown/citation-syntax";

const CASES: [string, string[]][] = [
  ["Rent is due [1].", ["[1]"]],
  ["Due[1][2], or 【3】 and [^2].", ["[1]", "[2]", "【3】", "[^2]"]],
  ["Both [1, 99; 3] and [2–3].", ["1", "3", "2", "3"]],
  ["None: [99], [0], [01], [2024], [1.5], (1), [1, [a].", []],
];

for (const [text, cited] of CASES) {
  test(`only numbers of sources are citations, and no text is lost: ${text}`, () => {
    const pieces = splitCitations(text, (number) => number >= 1 && number <= 3);
    assert.deepEqual(
      pieces.filter((piece) => piece.number).map((piece) => piece.text),
      cited,
    );
    assert.equal(pieces.map((piece) => piece.text).join(""), text);
  });
}
