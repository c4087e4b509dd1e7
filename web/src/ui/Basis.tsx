import type { Citation, Source } from "../api/types";
import { Citations } from "./Citations";
import { Evidence } from "./Evidence";
import { count } from "./format";
import { Part } from "./Page";

/** What a claim rests on: the memories that it was drawn from, and where it was said. */
export const Basis = ({ cites, sources }: { cites: Citation[]; sources: Source[] }) => (
  <>
    {cites.length > 0 && (
      <Part title={cites.some(({ replaces }) => replaces) ? "In place of" : "Drawn from"}>
        <Citations of={cites} />
      </Part>
    )}
    {(cites.length === 0 || sources.some(({ kind }) => kind !== "system")) && (
      <Part title={sources.length > 1 ? count(sources.length, "source") : "Source"}>
        <Evidence sources={sources} />
      </Part>
    )}
  </>
);
