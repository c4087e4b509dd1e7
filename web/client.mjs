// Builds clients/typescript/dist: types from the OpenAPI document, and the client, held to them.
// With --check, it only says whether that is current.

import { execFileSync } from "node:child_process";
import { cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compile } from "json-schema-to-typescript";

const CLIENT = "../clients/typescript";
const PRINT = `
import json
from pydantic.json_schema import models_json_schema
from memwarden.model.events import QueueUpdate
from memwarden_services.gateway.app import routed
document = routed().openapi()
_, streamed = models_json_schema([(QueueUpdate, "serialization")])
document["components"]["schemas"] = streamed["$defs"] | document["components"]["schemas"]
print(json.dumps(document))`;

function objectOf(fields) {
  const given = fields.filter((field) => field.schema);
  return {
    type: "object",
    properties: Object.fromEntries(given.map(({ name, schema }) => [name, schema])),
    required: given.filter((field) => field.required).map((field) => field.name),
  };
}

function routeOf({ parameters = [], requestBody, responses, description }) {
  const place = (name) => {
    // The client itself names the workspace.
    const own = parameters.filter((each) => each.in === name && each.name !== "workspace");
    return { name, schema: own.length && objectOf(own), required: own.some((p) => p.required) };
  };
  const json = (part) => part?.content?.["application/json"]?.schema;
  const isUpload = requestBody?.content["multipart/form-data"];
  const body = isUpload
    ? { anyOf: [json(requestBody), { tsType: "FormData" }] }
    : json(requestBody);
  const answer = json(responses[200] ?? responses[201] ?? responses[202]);
  const fields = [
    place("path"),
    place("query"),
    { name: "body", schema: body, required: requestBody?.required },
    { name: "answer", schema: answer ?? { tsType: "unknown" }, required: true },
  ];
  return { ...objectOf(fields), description };
}

function types() {
  const printed = execFileSync("../.venv/bin/python", ["-c", PRINT], { encoding: "utf8" });
  // The generator reads an older draft of JSON Schema, and would make a type of each titled field.
  const { paths, components } = JSON.parse(
    printed
      .replaceAll("#/components/schemas/", "#/$defs/")
      .replaceAll('"prefixItems":', '"items":'),
    (key, value) => {
      if (key === "title" && typeof value === "string") return undefined;
      // Beside a reference, a description would make a numbered copy of the type.
      return value?.$ref ? { $ref: value.$ref } : value;
    },
  );
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      name: `${method.toUpperCase()} ${path}`,
      schema: routeOf(operation),
      required: true,
    })),
  );
  return compile({ ...objectOf(routes), $defs: components.schemas }, "Routes", {
    bannerComment: "// Generated from /openapi.json by `make web`.",
    additionalProperties: false,
    unreachableDefinitions: true,
    ignoreMinAndMaxItems: true,
  });
}

const folder = await mkdtemp(join(tmpdir(), "memwarden-client-"));
try {
  await cp(CLIENT, folder, { recursive: true, filter: (path) => !path.endsWith("dist") });
  await mkdir(join(folder, "dist"));
  const text = (await types()).replace(
    /\/\*\*\n \* This interface was referenced.*\n.*\n \*\/\n/g,
    "",
  );
  await writeFile(
    join(folder, "dist/api.d.ts"),
    text.replace(/ \*\n \* This interface was.*\n.*\n/g, ""),
  );
  for (const project of [".", "test"]) {
    execFileSync("node_modules/.bin/tsc", ["-p", join(folder, project)], { stdio: "inherit" });
  }
  for (const name of await readdir(join(folder, "dist"))) {
    const [built, saved] = [folder, CLIENT].map((each) => join(each, "dist", name));
    if (!process.argv.includes("--check")) await cp(built, saved);
    else if (!(await readFile(built)).equals(await readFile(saved))) {
      console.error(`The TypeScript client is out of date (${name}). Run: make web`);
      process.exitCode = 1;
    }
  }
} finally {
  await rm(folder, { recursive: true });
}
