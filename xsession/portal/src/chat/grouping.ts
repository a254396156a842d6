// Which stored messages the reader sees as one.
import type { Message } from "../api/types";

export interface Group<T> {
  row: T;
  /** What Continue added to this answer. */
  continuations: T[];
  /** Of its tool calls. */
  results: Message[];
}

/** Puts each continuation with the answer that it finishes, and each tool result with its call. */
export function grouped<T>(rows: T[], read: (row: T) => Message): Group<T>[] {
  const groups: Group<T>[] = [];
  for (const row of rows) {
    const [message, group] = [read(row), groups.at(-1)];
    const before = group && read(group.continuations.at(-1) ?? group.row);
    const called = !!before?.tool_calls.length;
    if (message.role === "tool" && called) group?.results.push(message);
    else if (
      message.role === "assistant" &&
      message.turn &&
      before?.role === "assistant" &&
      !called &&
      !before.author_name
    ) {
      group?.continuations.push(row);
    } else groups.push({ row, continuations: [], results: [] });
  }
  return groups;
}

/** A model that goes on inside a code block often opens the block again first. */
function continued(text: string, more: string): string {
  const inCode = (text.match(/^[ \t]*```/gm)?.length ?? 0) % 2 === 1;
  return text + (inCode ? more.replace(/^\s*```\w+\n/, "") : more);
}

/** An answer and its continuations as one message, under the id of its start. */
export const whole = (start: Message, continuations: Message[]): Message =>
  continuations.reduce(
    (answer, more) => ({
      ...more,
      id: answer.id,
      content: continued(answer.content, more.content),
      reasoning: [answer.reasoning, more.reasoning].filter(Boolean).join("\n\n"),
      model: [...new Set([...answer.model.split(", "), more.model])].filter(Boolean).join(", "),
      sources: [...answer.sources, ...more.sources],
      pinned: answer.pinned || more.pinned,
    }),
    start,
  );

export const hasSeveralAuthors = (messages: Message[]): boolean =>
  messages.some(({ author_name }) => author_name) ||
  new Set(messages.map(({ author }) => author).filter(Boolean)).size > 1;
