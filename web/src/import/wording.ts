import type { Category, Caution, Import } from "../api/types";
import type { Tone } from "../ui/Badge";
import { label } from "../ui/format";

const STATUSES: Record<Import["status"], { name: string; tone: Tone }> = {
  processing: { name: "Under way", tone: "neutral" },
  empty: { name: "Nothing found", tone: "neutral" },
  preview: { name: "Awaits you", tone: "medium" },
  partial: { name: "Partly read", tone: "medium" },
  error: { name: "Failed", tone: "high" },
  committed: { name: "Imported", tone: "good" },
};

export const wasStopped = ({ errors }: Import) =>
  errors.length > 0 && errors.every(({ cause }) => cause.startsWith("it was cancelled"));

export function statusOf(found: Import): { name: string; tone: Tone } {
  if (found.status === "preview" && !found.open_count) return { name: "Decided", tone: "neutral" };
  if (found.status === "empty" && found.known) return { name: "Seen before", tone: "neutral" };
  if (found.status !== "processing" && wasStopped(found))
    return { name: "Stopped", tone: "medium" };
  return STATUSES[found.status];
}

export const CATEGORIES: Category[] = ["Memories", "Decisions", "Tasks", "Artifacts", "Projects"];

export const CAUTIONS: Record<Caution, string> = {
  private: "Private",
  low_confidence: "Low confidence",
  conflict: "Conflicts",
  history: "Older version",
  instruction: "Reads as an instruction",
  attachment: "From an attachment",
  unchecked: "Unchecked",
  resembles_rejected: "Like one you rejected",
  column: "Has an unplaced column",
  whose: "Perhaps someone else’s",
  maybe_deleted: "Perhaps deleted in ChatGPT",
};

const FORMATS: Record<string, string> = {
  chatgpt: "ChatGPT",
  claude_code: "Claude Code",
  docx: "Google Docs",
  csv: "CSV",
  xlsx: "Excel",
  whatsapp: "WhatsApp",
  gemini_cli: "Gemini CLI",
  mem0: "mem0",
  mcp_memory: "MCP memory",
  memwarden: "memwarden",
};

export const formatName = (name: string) => FORMATS[name.replace("-", "_")] ?? label(name);

export const plainCause = (cause: string) =>
  cause.replace(/its `\w+` is not an? \w+/, "it is damaged").replaceAll("`", "");
