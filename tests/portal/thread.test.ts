import "./page";
import assert from "node:assert/strict";
import { test } from "node:test";
import { grouped, whole } from "../../xsession/portal/src/chat/grouping";
import { Thread } from "../../xsession/portal/src/chat/thread";
import { me } from "../../xsession/portal/src/state/session";

const EMPTY = { turn: "t", reasoning: "", model: "m", tool_calls: [], sources: [] };
const said = (role: string, content: string, more = {}) => ({
  ...EMPTY,
  id: content,
  role,
  content,
  ...more,
});
const read = (rows) =>
  grouped(rows, (row) => row).map((group) => whole(group.row, group.continuations).content);

/** A loaded thread, a way to send it frames, and the texts that it shows. */
async function open(stored: object[]) {
  let socket: { onmessage(event: { data: string }): void };
  globalThis.WebSocket = class {
    constructor() {
      socket = this;
    }
    close() {}
  };
  const conversation = { id: "c", owner: "other", status: "active", tool_servers: [], updated_at: "" };
  globalThis.fetch = async (url: string) =>
    Response.json(url.includes("messages/") ? { results: stored.toReversed(), next: null } : conversation);
  me.value = { id: "me" };
  const thread = new Thread("c");
  await thread.load();
  assert.equal(thread.error.value, null);
  return {
    thread,
    receive: (frame: object) => socket.onmessage({ data: JSON.stringify(frame) }),
    texts: () => read(thread.entries.value.map((entry) => entry.value)),
  };
}

const delta = (offset: number, text: string) => ({
  type: "delta",
  turn: "t",
  message: "a",
  field: "content",
  offset,
  text,
});

test("a socket that starts an answer again, at any point, neither repeats nor loses text", async () => {
  const answer = "one two three";
  for (let cut = 1; cut < answer.length; cut++) {
    const { thread, receive, texts } = await open([said("user", "Count.")]);
    receive(delta(0, answer.slice(0, cut)));
    receive(delta(0, answer.slice(0, cut)));
    receive(delta(cut, answer.slice(cut)));
    assert.deepEqual([texts(), thread.streaming.value], [["Count.", answer], "a"]);
    receive({ type: "message.created", seq: 1, data: said("assistant", answer, { id: "a" }) });
    assert.deepEqual([texts(), thread.streaming.value], [["Count.", answer], null]);
  }
});

test("a continuation streams into the answer that was cut", async () => {
  const { receive, texts } = await open([said("user", "Code."), said("assistant", "```py\nx = ")]);
  receive(delta(0, "```py\n1\n```"));
  assert.deepEqual(texts(), ["Code.", "```py\nx = 1\n```"]);
});

test("steps around a tool call, and messages that a program appended, stay apart", () => {
  const rows = [
    said("assistant", "Looking.", { tool_calls: [{ id: "1" }] }),
    said("tool", "Result"),
    said("assistant", "Found."),
    said("assistant", "Appended.", { turn: null }),
  ];
  assert.deepEqual(read(rows), ["Looking.", "Found.", "Appended."]);
});
