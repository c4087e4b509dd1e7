import type { ComponentChildren } from "preact";
import type { List } from "../hooks/useList";
import type { Loaded } from "../hooks/useLoad";
import { refresh } from "../state/queries";
import { Button } from "./Button";
import { Callout } from "./Callout";

/** What stands in for data that has not come. */
export function Loading({ of }: { of: Loaded<unknown> }) {
  if (!of.error) return <div class="loading" role="status" aria-label="Loading" />;
  return (
    <Callout tone="high" actions={<Button onClick={refresh}>Try again</Button>}>
      <span role="alert">{of.error}</span>
    </Callout>
  );
}

interface ListingProps<T> {
  of: List<T>;
  empty: ComponentChildren;
  children: (items: T[]) => ComponentChildren;
}

export function Listing<T>({ of, empty, children }: ListingProps<T>) {
  if (!of.data) return <Loading of={of} />;
  return (
    <>
      {of.data.length ? children(of.data) : empty}
      <More of={of} />
    </>
  );
}

export const More = ({ of }: { of: List<unknown> }) =>
  of.showMore ? (
    <div class="more">
      <Button tone="quiet" onClick={of.showMore}>
        Show more
      </Button>
    </div>
  ) : null;
