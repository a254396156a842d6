import { ListChecks, Plus } from "lucide-preact";
import { api } from "../api/client";
import type { PersonalRule } from "../api/types";
import { RuleForm } from "../context/rules";
import { Listing } from "../state/listing";
import { may } from "../state/session";
import { confirmThen, openDialog } from "../ui/dialogs";
import { day } from "../ui/format";
import { Empty, Loaded } from "../ui/states";
import { Heading, Row } from "./layout";

const rules = new Listing<PersonalRule>("personal-rules/");

function RuleRow({ rule }: { rule: PersonalRule }) {
  const remove = () =>
    confirmThen({
      title: "Remove this rule?",
      text: (
        <>
          “<bdi>{rule.text}</bdi>” will hold only in the chats where you said it.
        </>
      ),
      verb: "Remove",
      run: () => api.delete(`personal-rules/${rule.id}/`).then(rules.load),
    });
  return (
    <Row lead={<ListChecks />} title={rule.text} detail={`Added ${day(rule.created_at)}`}>
      {may("conversations:write") && (
        <button type="button" class="button small" aria-label={`Remove ${rule.text}`} onClick={remove}>
          Remove
        </button>
      )}
    </Row>
  );
}

export function PersonalRules() {
  const save = (text: string) => api.post("personal-rules/", { text }).then(rules.load);
  const add = (
    <button
      type="button"
      class="button primary"
      onClick={() => openDialog("New rule", <RuleForm save={save} />)}
    >
      <Plus />
      New rule
    </button>
  );
  return (
    <>
      <Heading title="Rules for all your chats" action={may("conversations:write") && add}>
        The model is told these in every chat of yours. People you share a chat with do not see them.
      </Heading>
      <Loaded from={rules}>
        {(rows) =>
          rows.length ? (
            <ul class="card personal-rules">
              {rows.map((rule) => (
                <RuleRow key={rule.id} rule={rule} />
              ))}
            </ul>
          ) : (
            <div class="card">
              <Empty icon={ListChecks} title="No rules yet">
                <p>Add one here, or choose “Keep for all chats” under a message that states one.</p>
              </Empty>
            </div>
          )
        }
      </Loaded>
    </>
  );
}
