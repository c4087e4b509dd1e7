/** The service words its refusals for programs. Here they are put as a person would say them. */

const FIELDS: Record<string, string> = {
  new_text: "The text",
  texts: "Each part",
  quote: "The selection",
  path: "The folder",
  memory_ids: "",
  entity: "",
  instead_of: "",
  to: "",
  into: "",
  q: "The search",
  workspace: "The workspace’s name",
  body: "",
};

const FAULTS: [RegExp, string][] = [
  [/^String should have at most (\d+) characters/, "may be at most $1 characters long"],
  [/^String should have at least 1 .*/, "must not be empty"],
  [/^String should match pattern '\^\[\^\/\]\*\$'/, "must not hold a slash"],
  [/^String should match pattern.*/, "holds a character that it may not"],
  [/^List should have at (least|most) (\d+) items?.*/, "must number at $1 $2"],
  [/^Extra inputs are not permitted/, "is not a known field"],
  [/^Field required/, "is missing"],
  [/^Input should be /, "must be "],
];

const REFUSALS: [RegExp, string][] = [
  [/^The \w+ has changed: it (is at|was rew).*/, "It changed after you saw it. Look at it again."],
  [/^The proposal is already decided.*/, "It was already decided somewhere else."],
  [/.* has no \w[\w ]* with that id.*/, "It is no longer here. It may have been erased."],
  [/^The workspace .* already has an? (\w+) with that name/, "There is already a $1 of that name"],
  [/^It would be refused again; correct it: /, "It would be refused again: "],
  [/; pass one of these ids:/, ". Open the one that you mean, and add it from there:"],
  [/; update it instead/, ". Merge the two instead"],
  [/^It was already undone by [\w-]+:/, "It was already undone by "],
];

const rewritten = (text: string, rules: [RegExp, string][]) =>
  rules.reduce((now, [pattern, plain]) => now.replace(pattern, plain), text);

export function plainly(detail: string): string {
  const faults = detail
    .split(/; (?=[a-z_.\d]+: )/)
    .map((each) => each.match(/^([a-z_.\d]+): (.*)/));
  if (!faults[0]) return rewritten(detail, REFUSALS);
  const sentences = faults.map((found) => {
    const field = found?.[1]?.split(".").findLast((part) => !/^\d+$/.test(part)) ?? "body";
    const name = FIELDS[field] ?? `The ${field.replaceAll("_", " ")}`;
    const sentence = `${name} ${rewritten(found?.[2] ?? "", FAULTS)}`.trim().replace(/\.?$/, ".");
    return sentence.charAt(0).toUpperCase() + sentence.slice(1);
  });
  return [...new Set(sentences)].join(" ");
}
