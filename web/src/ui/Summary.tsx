import { Fragment } from "preact";
import type { HistoryEntry } from "../api/types";
import { Cited } from "./Citations";

/** What a decision did, in the service's words. */
export const Summary = ({ of: { summary, about } }: { of: HistoryEntry }) => (
  <>
    {summary.split("{}").map((words, place) => (
      <Fragment key={place}>
        {words}
        {about[place] && (
          <q>
            <Cited {...about[place]} />
          </q>
        )}
      </Fragment>
    ))}
  </>
);
