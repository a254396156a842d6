import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { MailChoices } from "../api/types";
import { useFetched } from "../state/fetched";
import { me } from "../state/session";
import { openDialog } from "../ui/dialogs";
import { Switch } from "../ui/forms";
import { LoadFailure, Skeleton } from "../ui/states";

function Choices() {
  const { value, error, retry } = useFetched<MailChoices>("notifications/mail/");
  const [changed, setChanged] = useState<Record<string, boolean>>({});
  if (error) return <LoadFailure error={error} retry={retry} />;
  if (!value) return <Skeleton />;
  const set = async (kind: string, on: boolean) => {
    await api.patch("notifications/mail/", { kinds: { [kind]: on } });
    setChanged((before) => ({ ...before, [kind]: on }));
  };
  return (
    <div class="form">
      <p>What stays unread is mailed to {me.value.email}. A mail holds no title and no message.</p>
      {Object.entries({ ...value.kinds, ...changed }).map(([kind, on]) => (
        <Switch key={kind} label={value.labels[kind] ?? kind} on={on} set={(wish) => set(kind, wish)} />
      ))}
    </div>
  );
}

export const chooseMail = () => openDialog("Mail me when", <Choices />);
