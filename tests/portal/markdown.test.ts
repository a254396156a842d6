import assert from "node:assert/strict";
import { test } from "node:test";
import { BlockReader } from "../../xsession/portal/src/markdown/blocks";
import { toHtml } from "../../xsession/portal/src/markdown/syntax";

const html = (source: string) => new BlockReader().read(source, true).tokens.map(toHtml).join("");
const decoded = (text: string) =>
  text
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
    .replace(/&(lt|gt|quot|amp);/g, (_, name: string) => ({ lt: "<", gt: ">", quot: '"' })[name] ?? "&");
const shown = (markup: string) => decoded(markup.replace(/<br>/g, "\n").replace(/<[^>]*>/g, "")).trim();
const inside = (tag: string, source: string) =>
  [...html(source).matchAll(new RegExp(`<${tag}\\b[^>]*>(.*?)</${tag}>`, "gs"))].map(([, part]) =>
    shown(part),
  );

for (const source of [
  "It takes 3~5 days, or 7~10 by sea.",
  "2*3*4 is not x**2 + y**2, nor a*b*c",
  "Define __init__ and __post_init__.",
  "[^1]: Smith2020",
  "[Alice]: Hello",
  "Call handlers[name](event), see ![plot](out/plot.png).",
  "Press <kbd>a<b then c",
  "a + b\n=\nc",
  '[1]: https://example.com/a "A title"',
]) {
  test(`is shown as written: ${JSON.stringify(source)}`, () => assert.equal(shown(html(source)), source));
}

test("ordinary Markdown is still drawn", () => {
  const source = "Title\n===\n\n~~old~~ **bold** *it* (*a*) [site][1]\n\n[1]: https://example.com";
  assert.deepEqual(
    ["h1", "del", "strong", "em"].map((tag) => inside(tag, source)),
    [["Title"], ["old"], ["bold"], ["it", "a"]],
  );
  assert.equal(inside("a", source)[0], "site");
});

test("a list keeps its numbers", () => assert.match(html("1. a\n5. b"), /value="1".*value="5"/));

for (const [row, cells] of [
  ["| `int | None` | last |", ["int | None", "last"]],
  ["| $|x|$ | last |", ["|x|", "last"]],
  ["| \\(P(a | b)\\) | last |", ["P(a | b)", "last"]],
  ["| a \\| b | last |", ["a | b", "last"]],
  ["| $5 | $10 |", ["$5", "$10"]],
  ["| a | b | extra |", ["a", "b | extra"]],
  ["| a |", ["a", ""]],
] as const) {
  test(`a row keeps its cells: ${row}`, () => {
    const table = `Types:\n| \`a | b\` | note |\n|---|---|\n${row}\n\nAfter.`;
    assert.deepEqual([inside("th", table), inside("td", table)], [["a | b", "note"], cells]);
  });
}

for (const source of [
  "So:\n$$\na\n=\nb\n+ c\n$$",
  "So:\n\\[\na\n=\nb\n+ c\n\\]\nDone.",
  "So: $$\na\n=\nb\n+ c\n$$",
  "1. So:\n$$a\n=\nb\n+ c$$",
  "> So:\n> $$\n> a\n> =\n> b\n> + c\n> $$",
]) {
  test(`a formula keeps its signs: ${JSON.stringify(source)}`, () =>
    assert.deepEqual(inside("code", source), ["a = b + c"]));
}

test("dollars in code and in prices are no formula", () => {
  assert.deepEqual(inside("code", "```\n$$\na\n$$\n```"), ["$$\na\n$$"]);
  assert.deepEqual(inside("li", "- Cafe: $$\n- Bar: $$"), ["Cafe: $$", "Bar: $$"]);
});

// Each @ becomes a word of its own.
const PIECES = [
  "@ @~@ @~@",
  "**@** *@* ~~@~~ `@` @*@*@",
  "## @ @",
  "@\n=\n@",
  "- @\n  - @\n- [x] @",
  "3. @\n7. @",
  "> @\n> @",
  "```@ @\n@\n\n@\n```",
  "    @",
  "| @ | @ |\n|---|:-:|\n| `@ | @` | $|@|$ |\n| @ | @ | @ |",
  "@:\n$$\n@\n=\n@\n+ @\n$$",
  "\\[\n@\n- @\n\\]",
  "@[^@]",
  "[^@]: @",
  '[@]: https://example.com/@ "@"',
  '[@](@) [@](https://example.com/@ "@") ![@](https://example.com/@ "@")',
  "<@ @> <kbd>@<@ @",
  "<!-- @ -->",
  "$@$ \\(@\\) $5 @",
  "---",
];
const wordsOf = (text: string) => text.match(/[a-z\d]+/gi) ?? [];
/** An address, a label and a list's number reach the reader through an attribute. */
const readable = (markup: string) =>
  decoded(markup.replace(/<[^>]*>/g, (tag) => ` ${tag.match(/(?<=(href|title|value)=")[^"]*/g) ?? ""} `));

test("every word of the source is in the rendered text, at every prefix of a stream", () => {
  let seed = 1;
  const pick = <T>(choices: T[]) => {
    seed = (seed * 48271) % 2147483647;
    return choices[seed % choices.length];
  };
  for (let round = 0; round < 40; round++) {
    let words = 0;
    const source = Array.from({ length: 6 }, () => pick(PIECES) + pick(["\n", "\n\n"]))
      .join("")
      .replace(/@/g, () => `w${words++}`);
    const [reader, blocks] = [new BlockReader(), [] as string[]];
    for (let end = 1; end <= source.length; end++) {
      const prefix = source.slice(0, end);
      const { first, tokens } = reader.read(prefix, end === source.length);
      blocks.splice(first, Infinity, ...tokens.map(toHtml));
      const rendered = new Set(wordsOf(readable(blocks.join(" "))));
      // A task's x is drawn as a ticked box.
      const lost = wordsOf(prefix.replaceAll("[x]", "")).filter((word) => !rendered.has(word));
      assert.deepEqual(lost, [], JSON.stringify(prefix));
    }
  }
});
