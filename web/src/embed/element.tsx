/** `<memwarden-review>`: one person's queue, on an application's own page. */

import { render } from "preact";
import { Memwarden } from "../../../clients/typescript/dist/index.js";
import { pressControl } from "../state/keys";
import { Review } from "./Review";

/** `styles/embed.css`, put here by the build. */
declare const STYLES: string;

const SERVICE = new URL("..", import.meta.url).href;
const styles = new CSSStyleSheet();
styles.replaceSync(STYLES);

let sessions = 0;

async function tokenFrom(url: string): Promise<string> {
  const response = await fetch(url, { method: "POST" });
  const answer = response.ok ? await response.json().catch(() => null) : null;
  if (typeof answer?.token === "string") return answer.token;
  throw new Error(`${url} gave no token. It answered ${response.status}.`);
}

class ReviewElement extends HTMLElement {
  static observedAttributes = ["token", "token-url", "workspace", "url"];

  readonly #root = this.attachShadow({ mode: "open" });

  constructor() {
    super();
    this.#root.adoptedStyleSheets = [styles];
    // Keys work only while the focus is inside, since the page around has its own.
    this.#root.addEventListener("keydown", (event) =>
      pressControl(event as KeyboardEvent, this.#root),
    );
  }

  connectedCallback(): void {
    const [token, tokenUrl, workspace, url] = ReviewElement.observedAttributes.map((name) =>
      this.getAttribute(name),
    );
    const source = tokenUrl ? () => tokenFrom(tokenUrl) : token;
    const tell = (type: string, detail: object) =>
      this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
    // Another token may be another person's, so nothing on screen outlives a change.
    const session = ++sessions;
    const review = source && (
      <Review
        key={session}
        session={session}
        client={new Memwarden({ url: url ?? SERVICE, token: source })}
        workspace={workspace ?? null}
        tell={tell}
      />
    );
    render(review, this.#root);
  }

  disconnectedCallback(): void {
    render(null, this.#root);
  }

  attributeChangedCallback(_name: string, before: string | null, now: string | null): void {
    if (this.isConnected && before !== now) this.connectedCallback();
  }
}

if (!customElements.get("memwarden-review")) {
  customElements.define("memwarden-review", ReviewElement);
}
