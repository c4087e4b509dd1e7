const UNITS = [
  ["year", 365 * 86400],
  ["month", 30 * 86400],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
] as const;
const HOUR_MS = 3_600_000;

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

/** The time so many seconds ahead, or nothing for none. */
export const fromNow = (seconds: number) =>
  seconds ? new Date(Date.now() + seconds * 1000).toISOString() : undefined;

/** The service keeps a date that was stated without a time as midnight in UTC. */
const isStated = (at: string) => Date.parse(at) % (24 * HOUR_MS) === 0;

/** A stated date is the same day everywhere, so it is not moved into the local zone. */
export const day = (at: string) =>
  new Date(at).toLocaleDateString(undefined, {
    dateStyle: "medium",
    timeZone: isStated(at) ? "UTC" : undefined,
  });

export const moment = (at: string) =>
  isStated(at)
    ? day(at)
    : new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** The local date, written as a date field wants it, which is the Swedish way. */
const localDay = (at: number) => new Date(at).toLocaleDateString("sv");

/**
 * The last day before an end. A stated end is a midnight on the speaker's calendar, and in every
 * zone from Hawaii to New Zealand, ten hours before that is the same date in UTC.
 */
export function lastDay(end: string): string {
  const at = Date.parse(end);
  if (at % (HOUR_MS / 4)) return localDay(at);
  return new Date(at - 10 * HOUR_MS - 1).toISOString().slice(0, 10);
}

export const startOf = (date?: string) => (date ? new Date(`${date}T00:00`).toJSON() : undefined);
export const endOf = (date?: string) => (date ? new Date(`${date}T24:00`).toJSON() : undefined);

/** The last moment of a date that lies before anything stated for the next one. */
export function lateOn(date: string): string {
  const local = Date.parse(`${date}T23:59:59`);
  const stated = date === localDay(Date.now()) ? local : Date.parse(`${date}T23:59:59Z`);
  return new Date(Math.min(local, stated)).toJSON();
}

export function ago(at: string): string {
  const seconds = secondsSince(at);
  if (isStated(at) || seconds < -60 || seconds > 14 * 86400) return day(at);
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

const SKIPS: Record<string, string> = {
  assistant: "the assistant’s words",
  system: "system messages",
  tool: "tools’ output",
  greeting: "greetings",
  chatter: "small talk",
  question: "questions",
  command: "orders for the moment",
  one_off: "one-off requests",
  hypothetical: "what is only supposed",
  figurative: "figures of speech",
  roleplay: "role play",
  quoted: "quoted or pasted text",
  secret: "secrets",
  off_the_record: "what was off the record",
  unchanged: "what was read before",
  erased_before: "what you erased before",
};

/** Why words were passed over. */
export const skip = (reason: string) => SKIPS[reason] ?? label(reason).toLowerCase();

/** `{question: 2, one_off: 1}` as "questions (2), one-off requests (1)". */
export const skips = (reasons: Record<string, number>) =>
  Object.entries(reasons)
    .map(([reason, times]) => `${skip(reason)} (${number(times)})`)
    .join(", ");
