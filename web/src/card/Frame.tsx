import type { ComponentChildren } from "preact";

/** What the page around a card adds to it. */
export interface Surround {
  /** Beside the heading, such as a pager. */
  tools?: ComponentChildren;
  /** In place of the buttons, such as word that the card has changed. */
  news?: ComponentChildren;
  /** A decision is on its way, so no other can be made. */
  busy?: boolean;
}

interface Props extends Surround {
  tone?: string;
  top: ComponentChildren;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export const Frame = ({ tone = "", top, tools, news, busy, actions, children }: Props) => (
  <article class={`card ${tone}`} aria-label="Card in focus" aria-busy={busy || undefined}>
    <header>
      <div class="meta">{top}</div>
      {tools}
    </header>
    <div class="card-body">{children}</div>
    <footer>{news || (actions && <fieldset disabled={busy}>{actions}</fieldset>)}</footer>
  </article>
);

export const Claim = ({ text }: { text: string }) => (
  <h2 class={`claim ${text.length > 200 ? "long" : ""}`} dir="auto">
    {text}
  </h2>
);
