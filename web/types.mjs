// Writes src/api/types.d.ts from the service's OpenAPI document, so that tsc holds the app to it.
import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { compile } from "json-schema-to-typescript";

const PRINT = `
import json
from memwarden_services.gateway.app import routed
print(json.dumps(routed().openapi()["components"]["schemas"]))`;

const printed = execFileSync("../.venv/bin/python", ["-c", PRINT], { encoding: "utf8" });
// The generator reads an older draft of JSON Schema.
const older = printed
  .replaceAll("#/components/schemas/", "#/$defs/")
  .replaceAll('"prefixItems":', '"items":');
// Without their titles, schemas are named by their keys, and fields get no types of their own.
const $defs = JSON.parse(older, (key, value) =>
  key === "title" && typeof value === "string" ? undefined : value,
);
const options = {
  additionalProperties: false,
  unreachableDefinitions: true,
  ignoreMinAndMaxItems: true,
};
await writeFile("src/api/types.d.ts", await compile({ type: "object", $defs }, "Api", options));
