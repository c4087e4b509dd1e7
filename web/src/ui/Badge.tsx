import { Circle, Diamond, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { ClaimState, RiskLevel } from "../api/types";
import { day, lastDay } from "./format";

export type Tone = "high" | "medium" | "good" | "neutral";

export const Badge = ({
  tone = "neutral",
  children,
}: {
  tone?: Tone;
  children: ComponentChildren;
}) => <span class={`badge ${tone}`}>{children}</span>;

const RISKS = {
  HIGH: { tone: "high", Shape: TriangleAlert },
  MEDIUM: { tone: "medium", Shape: Diamond },
  LOW: { tone: "neutral", Shape: Circle },
} as const;

/** Risk has a word and a shape as well as a colour. */
export function RiskBadge({ risk }: { risk: RiskLevel }) {
  const { tone, Shape } = RISKS[risk];
  return (
    <Badge tone={tone}>
      <Shape aria-hidden />
      {risk}
      <span class="unseen"> risk</span>
    </Badge>
  );
}

export const Ends = ({ at }: { at: string | null }) =>
  at ? <Badge tone="medium">Ends {day(lastDay(at))}</Badge> : null;

const STATES: Record<ClaimState, string> = {
  in_flight: "Being checked",
  waiting: "Waiting",
  live: "Remembered",
  past: "No longer current",
  preview: "In an import",
  refused: "Declined",
  closed: "Closed",
};

export const StateBadge = ({ state }: { state: ClaimState }) => (
  <Badge tone={state === "live" ? "good" : "neutral"}>{STATES[state]}</Badge>
);
