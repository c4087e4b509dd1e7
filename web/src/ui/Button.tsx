import type { LucideIcon } from "lucide-preact";
import type { ButtonHTMLAttributes } from "preact";
import { useBusy } from "../hooks/useBusy";

interface Props extends Omit<ButtonHTMLAttributes<HTMLButtonElement>, "role" | "onClick"> {
  tone?: "primary" | "plain" | "quiet" | "danger" | "link";
  /** The key that presses it. */
  hotkey?: string | false;
  icon?: LucideIcon;
  /** A second click in quick succession counts too, as it should on a pager. */
  repeats?: boolean;
  /** If it returns a promise, the button does nothing more until that is settled. */
  onClick?: () => unknown;
}

export function Button(props: Props) {
  const { tone = "plain", hotkey, icon: Icon, repeats, onClick, children, ...rest } = props;
  const [busy, run] = useBusy();
  return (
    <button
      type="button"
      class={`button ${tone}`}
      aria-keyshortcuts={hotkey || undefined}
      aria-busy={busy || undefined}
      onClick={(event) => {
        // The second half of a double click lands on whatever the first has brought up.
        if (event.detail > 1 && !repeats) event.preventDefault();
        else if (onClick) void run(onClick);
      }}
      {...rest}
    >
      {Icon && <Icon aria-hidden />}
      {children && <span>{children}</span>}
      {hotkey && <Key name={hotkey} />}
    </button>
  );
}

/** Drawn by the style sheet, so that it is no part of its button's name or text. */
export const Key = ({ name }: { name: string }) => (
  <span class="key" data-key={name} aria-hidden="true" />
);

export const Cancel = ({ onClick }: Pick<Props, "onClick">) => (
  <Button tone="quiet" onClick={onClick}>
    Cancel
  </Button>
);
