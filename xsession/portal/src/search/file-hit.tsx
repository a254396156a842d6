import type { FileHit, Hit, ProjectHit } from "../api/types";
import { placeName, showPassage } from "../chat/file-passage";
import { titleOf } from "../state/conversations";
import { marked } from "./marked";

/** A match inside a file. It opens the place, and links to the chat or the project that has the file. */
export function FileHitRow({ hit, file }: { hit: Hit | ProjectHit; file: FileHit }) {
  const inProject = "project" in hit;
  const open = () =>
    showPassage({
      ...(inProject ? { project: hit.project } : { conversation: hit.conversation }),
      ...{ file: file.id, name: file.name, place: file.place },
      marks: hit.matches.map((span) => span.map((at) => hit.offset + at)),
    });
  return (
    <li class="row file-hit">
      <button type="button" class="row-text row-link" onClick={open}>
        <span class="row-title">
          <bdi>{placeName(file)}</bdi>
          {!inProject && !hit.on_path && <span class="tag">Another version</span>}
        </span>
        <span class="snippet" dir="auto">
          {hit.offset > 0 && "…"}
          {marked(hit)}
        </span>
      </button>
      <a
        class="hint clip"
        href={inProject ? `/projects/${hit.project}/` : `/c/${hit.conversation}/?message=${hit.message}`}
      >
        In <bdi>{inProject ? hit.project_name : titleOf(hit)}</bdi>
      </a>
    </li>
  );
}
