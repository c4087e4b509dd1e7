// Reads an AsyncAPI document from standard input, and prints what the public parser finds wrong.
import { readFileSync } from "node:fs";
import { Parser } from "@asyncapi/parser";

const ERROR = 0;
const found = await new Parser().validate(readFileSync(0, "utf8"));
const errors = found.filter((each) => each.severity === ERROR);
console.log(JSON.stringify(errors.map(({ path, message }) => `${path.join(".")}: ${message}`)));
