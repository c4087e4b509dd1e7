// The fields of memwarden.model.memory, .graph and .erasure that the app reads.
import type { Citation, Metadata, Source } from "./review";

export interface Memory {
  id: string;
  text: string;
  entity_id: string;
  entity_name: string;
  perspective_id: string;
  speaker: string | null;
  confidence: number;
  review_status: "unreviewed" | "approved" | "rejected" | "stale";
  reviewed_by: string | null;
  state: "live" | "superseded" | "archived" | "withdrawn";
  valid_from: string | null;
  valid_until: string | null;
  expires_at: string | null;
  superseded_by: string | null;
  store: string;
  relevance: number;
  metadata: Metadata;
  sources: Source[];
  cites: Citation[];
  version: number;
  created_at: string;
}

export interface Step {
  type: string;
  timestamp: string;
  actor: string;
  text: string | null;
  reason: string | null;
  undone: boolean;
  related_ids: string[];
}

export interface Entity {
  id: string;
  type: string;
  name: string;
  aliases: string[];
  properties: Record<string, unknown>;
}

export interface Subgraph {
  nodes: Entity[];
  edges: { source: string; relation: string; target: string }[];
  truncated: boolean;
}

export interface AffectedClaim {
  id: string;
  text: string;
}

export interface ErasePreview {
  claims: AffectedClaim[];
  also_erased: AffectedClaim[];
  kept: AffectedClaim[];
  replaced_ledgers: string[];
  remains_in: string[];
  confirm: string | null;
}

export interface Erasure {
  remains_in: string[];
  out_of_reach: string[];
}
