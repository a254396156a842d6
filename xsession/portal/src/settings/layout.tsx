import type { ComponentChildren } from "preact";

export function Heading(props: { title: string; action?: ComponentChildren; children: ComponentChildren }) {
  return (
    <header class="page-head">
      <div>
        <h2>{props.title}</h2>
        <p>{props.children}</p>
      </div>
      {props.action}
    </header>
  );
}

export function Row(props: {
  lead: ComponentChildren;
  title: string;
  tags?: ComponentChildren;
  detail: ComponentChildren;
  children?: ComponentChildren;
}) {
  return (
    <li class="row">
      <span class="avatar" aria-hidden="true">
        {props.lead}
      </span>
      <div class="row-text">
        <div class="row-title">
          <bdi>{props.title}</bdi>
          {props.tags}
        </div>
        <div class="hint">{props.detail}</div>
      </div>
      {props.children}
    </li>
  );
}
