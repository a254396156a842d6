import { Pin } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Message } from "../api/types";
import { MessageRules } from "../context/message-rules";
import { Markdown } from "../markdown/markdown";
import { memberById, memberName } from "../state/members";
import { LiveCall } from "../tools/run-view";
import { CopyButton } from "../ui/copy";
import { Fold } from "../ui/fold";
import { moment } from "../ui/format";
import { AnswerText } from "./answer-text";
import { SentFiles } from "./attachments";
import { whole } from "./grouping";
import { LongText } from "./long-text";
import { Sources } from "./sources";
import type { Thread } from "./thread";
import { ToolUse } from "./tool-calls";

/** A message as it is read, in a live chat or in an archive. */
export function MessageView(props: {
  message: Message;
  continuations: Message[];
  /** Of its tool calls. */
  results: Message[];
  streaming?: boolean;
  /** It was jumped to. */
  sought?: boolean;
  /** In its foot and always shown, where `actions` wait for the pointer. */
  marks?: ComponentChildren;
  actions?: ComponentChildren;
  /** A live chat can serve its files, and knows more of its calls. */
  thread?: Thread;
  /** Several people wrote in the chat, so a person's message shows its author. */
  signed?: boolean;
}) {
  const { continuations, thread, streaming = false } = props;
  const message = whole(props.message, continuations);
  const caller = continuations.at(-1) ?? message;
  if (message.role === "tool") return <ToolUse result={message} />;
  const mine = message.role === "user";
  const { author, author_name } = props.message;
  const signed = props.signed ?? thread?.severalAuthors.value;
  // A name with no id came from an imported file, where anyone could have written it.
  const name = signed && (author ? memberName(author) : author_name && `${author_name} (imported)`);
  const step = message.tool_calls.length > 0 && !message.content;
  return (
    <article
      id={`m-${message.id}`}
      class={`message ${message.role}${step ? " step" : ""}${props.sought ? " sought" : ""}`}
      aria-label={name ? `${mine ? "Message" : "Answer"} by ${name}` : mine ? "You" : "Answer"}
      aria-busy={streaming}
    >
      {name && (
        <bdi
          class="author clip"
          title={[author && memberById(author)?.email, moment(message.created_at)]
            .filter(Boolean)
            .join(" · ")}
        >
          {name}
        </bdi>
      )}
      {message.reasoning && (
        <Fold label={streaming && !message.content ? <span class="working">Thinking…</span> : "Reasoning"}>
          <Markdown text={message.reasoning} streaming={streaming} />
        </Fold>
      )}
      <SentFiles files={message.attachments} url={thread?.url} />
      {mine ? (
        message.content && (
          <div class="bubble">
            <LongText text={message.content} unfolded={props.sought} />
          </div>
        )
      ) : (
        <AnswerText {...{ message, streaming, thread }} />
      )}
      {message.tool_calls.map((call, position) => {
        const shown = { call, result: props.results.find((result) => result.tool_call_id === call.id) };
        return thread ? (
          <LiveCall key={position} {...shown} {...{ thread, position }} message={caller.id} />
        ) : (
          <ToolUse key={position} {...shown} />
        );
      })}
      {thread && message.role === "user" && <MessageRules thread={thread} message={message.id} />}
      {!step && !streaming && message.sources.length > 0 && (
        <Sources sources={message.sources} thread={thread} />
      )}
      <footer class="message-foot">
        {message.model && !step && (
          <bdi class={streaming ? "model clip writing" : "model clip"} title={moment(message.created_at)}>
            {message.model}
          </bdi>
        )}
        {message.partial && !streaming && <span class="tag">Unfinished</span>}
        {message.pinned && (
          <span class="tag accent">
            <Pin />
            Pinned
          </span>
        )}
        {props.marks}
        {!streaming && !step && (
          <div class="message-actions">
            <CopyButton label="Copy message" text={() => message.content} />
            {props.actions}
          </div>
        )}
        {continuations.map(({ id }) => (
          <span key={id} id={`m-${id}`} />
        ))}
      </footer>
    </article>
  );
}
