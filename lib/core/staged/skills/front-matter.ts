import { codePoints, strip } from "../../text/python";
import { excerpt, invalid } from "../obstacle";
import { readPythonYaml } from "./python-yaml";

const DESCRIPTION_LIMIT = 1024;
const NEW_DESCRIPTION_LIMIT = 60;
const CLOSING_LINE = /\n---(?:(?!\n)\p{White_Space})*\n/u;

/** A backlog patches one skill over and over, and seldom its front matter. */
let lastRead: { yaml: string; description: string } | undefined;

function broken(problem: string): Error {
  return invalid(`Hermes would refuse this SKILL.md: ${problem}.`);
}

function fieldsOf(yaml: string): Map<unknown, unknown> {
  const read = readPythonYaml(yaml);
  if ("problem" in read)
    throw broken(`its front matter is not YAML that Hermes reads (${excerpt(read.problem, 200)})`);
  if (read.value instanceof Map) return read.value;
  throw broken("its front matter is not a list of `key: value` lines");
}

/** Hermes measures any value by how Python prints it. */
function printed(value: unknown, depth = 0): string {
  if (depth > 8) return "...";
  const inner = (item: unknown): string =>
    typeof item === "string" ? `'${item}'` : printed(item, depth + 1);
  if (Array.isArray(value)) return `[${value.map(inner).join(", ")}]`;
  if (value instanceof Map) return `{${[...value].map((pair) => pair.map(inner).join(": ")).join(", ")}}`;
  return value instanceof Date ? value.toISOString() : String(value);
}

function descriptionOf(yaml: string): string {
  if (lastRead?.yaml === yaml) return lastRead.description;
  const fields = fieldsOf(yaml);
  for (const field of ["name", "description"]) {
    if (!fields.has(field)) throw broken(`its front matter has no ${field}`);
  }
  lastRead = { yaml, description: printed(fields.get("description")) };
  return lastRead.description;
}

/** Throws unless Hermes would accept this as a SKILL.md. */
export function checkFrontMatter(content: string, { isNew = false } = {}): void {
  const opening = /^\uFEFF*---/.exec(content)?.[0];
  if (!opening) throw broken("it does not start with front matter (---)");
  const rest = content.slice(opening.length);
  const closing = CLOSING_LINE.exec(rest);
  if (!closing) throw broken("its front matter has no closing --- line");

  const description = descriptionOf(rest.slice(0, closing.index));
  const checkLength = (text: string, limit: number, whose: string): void => {
    const length = codePoints(text);
    if (length <= limit) return;
    throw invalid(`The description has ${length} characters, and Hermes allows ${whose} ${limit}.`);
  };
  if (isNew)
    checkLength(
      strip(strip(description), (character) => `'"`.includes(character)),
      NEW_DESCRIPTION_LIMIT,
      "a new skill",
    );
  checkLength(description, DESCRIPTION_LIMIT, "a skill");
  if (!strip(rest.slice(closing.index + closing[0].length))) throw broken("nothing follows its front matter");
}
