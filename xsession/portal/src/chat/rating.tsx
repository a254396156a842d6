// Rating an answer up or down, with a comment that admins read only if the person sends it.

import { MessageSquareText, ThumbsDown, ThumbsUp } from "lucide-preact";
import { api } from "../api/client";
import type { Rating } from "../api/types";
import { Listing } from "../state/listing";
import { useAction } from "../ui/action";
import { closeDialog, confirmThen, DialogActions, openDialog } from "../ui/dialogs";
import { Check, Field, Form, FormError, Submit, text } from "../ui/forms";
import { IconButton } from "../ui/icon-button";
import type { Thread } from "./thread";

interface Props {
  thread: Thread;
  message: string;
}

const known = new WeakMap<Thread, { rows: Listing<Rating>["rows"]; loaded: Promise<void> }>();

/** This person's ratings in the chat, read when its first answer is drawn. */
function ratingsOf(thread: Thread) {
  let ratings = known.get(thread);
  if (!ratings) {
    const listing = new Listing<Rating>(`ratings/?conversation=${thread.id}`);
    ratings = { rows: listing.rows, loaded: listing.load() };
    known.set(thread, ratings);
  }
  return ratings;
}

/** Null takes the rating back. */
async function rate({ thread, message }: Props, fields: Partial<Rating> | null): Promise<void> {
  const url = `ratings/${message}/`;
  const saved = fields ? [await api.put<Rating>(url, fields)] : await api.delete(url).then(() => []);
  const { rows, loaded } = ratingsOf(thread);
  // A list that was asked for earlier must not overwrite this.
  await loaded;
  rows.value = [...(rows.value ?? []).filter((each) => each.message !== message), ...saved];
}

function CommentForm({ rating, ...props }: Props & { rating: Rating }) {
  const action = useAction();
  const submit = (data: FormData) =>
    rate(props, {
      value: rating.value,
      comment: text(data, "comment"),
      send_text: data.has("send_text"),
    }).then(closeDialog);
  const what = props.thread.mine.value ? "my comment, the question and this answer" : "my comment";
  return (
    <Form action={action} submit={submit}>
      <Field label={rating.value === "up" ? "What was good?" : "What was wrong?"} name="comment">
        {(control) => <textarea {...control} rows={4} dir="auto" defaultValue={rating.comment} />}
      </Field>
      <Check
        name="send_text"
        label={`Send ${what} to the team’s admins`}
        hint="They see your name with it. Otherwise the rating is only counted, and the comment stays yours."
        on={rating.send_text}
      />
      <FormError error={action.error} />
      <DialogActions>
        <Submit action={action}>Save</Submit>
      </DialogActions>
    </Form>
  );
}

export function RatingButtons(props: Props) {
  const rating = ratingsOf(props.thread).rows.value?.find((each) => each.message === props.message);
  const takeBack = () =>
    rating?.comment
      ? confirmThen({
          title: "Take back this rating?",
          text: "Your comment is deleted with it.",
          verb: "Take back",
          run: () => rate(props, null),
        })
      : rate(props, null);
  const thumb = (value: Rating["value"], label: string, icon: typeof ThumbsUp) => (
    <IconButton
      label={label}
      icon={icon}
      pressed={rating?.value === value}
      onClick={() => (rating?.value === value ? takeBack() : rate(props, { value }))}
    />
  );
  return (
    <>
      {thumb("up", "Good answer", ThumbsUp)}
      {thumb("down", "Bad answer", ThumbsDown)}
      {rating && (
        <IconButton
          label={rating.comment ? "Edit your comment" : "Add a comment"}
          icon={MessageSquareText}
          onClick={() => openDialog("Comment on this answer", <CommentForm {...props} rating={rating} />)}
        />
      )}
    </>
  );
}
