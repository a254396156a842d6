import { BookOpenText, type LucideIcon, Search, Wrench } from "lucide-preact";
import type { Message, ToolCall } from "../api/types";
import { Fold } from "../ui/fold";
import { LongText } from "./long-text";

const BUILT_IN: Record<string, [LucideIcon, string]> = {
  search_conversation: [Search, "Searched this chat"],
  read_conversation: [BookOpenText, "Read earlier messages"],
  read_attachment: [BookOpenText, "Looked in a file"],
  find_tools: [Search, "Searched the tools"],
};

export function ToolLabel({ call }: { call?: Pick<ToolCall, "name" | "arguments"> }) {
  const known = call && Object.hasOwn(BUILT_IN, call.name) ? BUILT_IN[call.name] : undefined;
  const [Icon, name] = known ?? [Wrench, call?.name ?? "Tool result"];
  const query = call?.arguments.query;
  return (
    <>
      <Icon />
      <bdi class="clip">
        {name}
        {known && typeof query === "string" && ` for “${query}”`}
      </bdi>
    </>
  );
}

/** A call and its result. One of the two may be missing: still to come, or on a page that is not loaded. */
export function ToolUse({ call, result }: { call?: ToolCall; result?: Message }) {
  return (
    <div id={result && `m-${result.id}`} class="tool-use">
      <Fold label={<ToolLabel call={call} />}>
        {call && (
          <>
            <h3>Arguments</h3>
            <LongText text={JSON.stringify(call.arguments, null, 2)} />
          </>
        )}
        <h3>Result</h3>
        {result ? <LongText text={result.content} /> : <p>None so far.</p>}
      </Fold>
    </div>
  );
}
