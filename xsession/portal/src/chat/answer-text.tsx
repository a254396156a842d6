import { useMemo } from "preact/hooks";
import type { Message } from "../api/types";
import { Markdown } from "../markdown/markdown";
import { citationsOf } from "./sources";
import type { Thread } from "./thread";

/** An answer's text, in which a citation opens its source. */
export function AnswerText(props: { message: Message; streaming: boolean; thread?: Thread }) {
  const { content, sources } = props.message;
  // The list is a new one at each drawing of a continued answer, and new buttons would lose the focus.
  const citations = useMemo(
    () => citationsOf(sources, props.thread),
    [JSON.stringify(sources), props.thread],
  );
  return <Markdown text={content} streaming={props.streaming} citations={citations} />;
}
