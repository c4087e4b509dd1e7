const UNITS = [
  ["year", 365 * 86400],
  ["month", 30 * 86400],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export const number = (value: number) => value.toLocaleString("en");

export const count = (value: number, one: string, many = `${one}s`) =>
  `${number(value)} ${value === 1 ? one : many}`;

export const percent = (share: number) => `${Math.round(share * 100)}%`;

/** "PROPOSAL_QUEUED" and "main-agent" as "Proposal queued" and "Main agent". */
export const label = (name: string) =>
  name.charAt(0).toUpperCase() + name.slice(1).toLowerCase().replace(/[_-]/g, " ");

export function duration(seconds: number): string {
  const unit = UNITS.find(([, length]) => seconds >= length);
  return unit ? count(Math.floor(seconds / unit[1]), unit[0]) : "under a minute";
}

export const secondsSince = (moment: string) => (Date.now() - Date.parse(moment)) / 1000;

/** A date without a time is the same day everywhere, so it is not moved into the local zone. */
export const day = (moment: string) =>
  new Date(moment).toLocaleDateString(undefined, {
    dateStyle: "medium",
    timeZone: moment.includes("T") ? undefined : "UTC",
  });

/** An end at midnight belongs to the day before. */
export const lastMoment = (end: string) => new Date(Date.parse(end) - 1);

export function ago(moment: string): string {
  const seconds = secondsSince(moment);
  if (seconds < -60 || seconds > 14 * 86400) return day(moment);
  return seconds < 60 ? "just now" : `${duration(seconds)} ago`;
}

export function period(start: string | null, end: string | null): string {
  if (start && end) return start === end ? day(start) : `${day(start)} to ${day(end)}`;
  return start ? `Since ${day(start)}` : end ? `Until ${day(end)}` : "";
}

/** "agent:scout" as "scout (agent)". */
export function actor(name: string): string {
  const [role, ...rest] = name.split(":");
  const holder = rest.join(":");
  return !holder || holder === role ? (role ?? name) : `${holder} (${role})`;
}

export const perspective = (id: string) =>
  id === "user" ? "Your own" : id === "system" ? "An agent’s or a tool’s" : id;

/** `{question: 2, one_off: 1}` as "question (2), one off (1)". */
export const skips = (reasons: Record<string, number>) =>
  Object.entries(reasons)
    .map(([reason, times]) => `${label(reason).toLowerCase()} (${number(times)})`)
    .join(", ");
