import type { ComponentChildren } from "preact";

export function Section(props: {
  title: string;
  size?: number;
  action?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="panel-section" aria-label={props.title}>
      <header>
        <h3>
          {props.title} {!!props.size && <span class="tag">{props.size}</span>}
        </h3>
        {props.action}
      </header>
      {props.children}
    </section>
  );
}
