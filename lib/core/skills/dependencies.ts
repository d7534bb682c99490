import { basename } from "node:path/posix";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { isRecord } from "../json/values";
import { plainLine } from "../text/inert";

export interface Dependency {
  /** `command` is a program that must be on the PATH. */
  ecosystem: "pypi" | "npm" | "command";
  name: string;
  /** Only when exactly one is allowed. */
  version?: string;
  /** As it was written, masked. */
  declared: string;
  path: string;
}

type Declared = Omit<Dependency, "path">;

const REQUIREMENT =
  /^([a-z\d][\w.-]*)\s*(?:\[[^\]]*\]\s*)?(?=$|[<>=!~;@(-])(?:\(?\s*===?\s*([\w.!+-]+)(?=$|[\s;)]))?/i;
const FRONT_MATTER = /^---[ \t]*\n([^]*?)\n---[ \t]*(?:\n|$)/;
const SCRIPT_METADATA = /^# \/\/\/ script\n((?:#(?! \/\/\/).*\n)+)# \/\/\/$/m;
const NPM_SECTIONS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

function python(declared: string): Declared {
  const [, name, version] = REQUIREMENT.exec(declared) ?? [];
  // An address or a path has no name to normalise, and is listed as it is.
  return {
    ecosystem: "pypi",
    name: name?.toLowerCase().replace(/[-_.]+/g, "-") ?? declared,
    version,
    declared,
  };
}

function npm(name: string, range: string): Declared {
  const version = /^[=v]?(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)$/.exec(range)?.[1];
  return { ecosystem: "npm", name, version, declared: range ? `${name}@${range}` : name };
}

function listed(value: unknown): string[] {
  if (typeof value === "string")
    return value.split(/,(?!\s*[<>=!~])(?![^[]{0,200}\])/).flatMap((item) => item.trim() || []);
  if (value === undefined || value === null) return [];
  if (Array.isArray(value) && value.every((item) => typeof item === "string"))
    return value.map((item) => item.trim()).filter(Boolean);
  throw new Error("Not a list of names");
}

function inSkill(text: string): Declared[] {
  const yaml = FRONT_MATTER.exec(text)?.[1] ?? "";
  if (!/dependencies|prerequisites/.test(yaml)) return [];
  const fields: unknown = parseYaml(yaml, { uniqueKeys: false, logLevel: "error", prettyErrors: false });
  if (!isRecord(fields)) return [];
  const needs = isRecord(fields.prerequisites) ? fields.prerequisites : {};
  return [
    ...[...listed(fields.dependencies), ...listed(needs.pip)].map(python),
    ...listed(needs.npm).map((item) => npm(item.replace(/(?<=.)@.*/, ""), /.@(.*)/.exec(item)?.[1] ?? "")),
    ...listed(needs.commands).map((name): Declared => ({ ecosystem: "command", name, declared: name })),
  ];
}

function inRequirements(text: string): Declared[] {
  return text
    .replaceAll("\\\n", " ")
    .split("\n")
    .map((line) =>
      line
        .replace(/(?:^|\s)(?:#|--hash).*/, "")
        .trim()
        .replace(/^(?:-e|--editable)\s+/, ""),
    )
    .filter((line) => line !== "" && !line.startsWith("-"))
    .map(python);
}

function inPackage(text: string): Declared[] {
  const fields = JSON.parse(text) as Record<string, unknown>;
  return NPM_SECTIONS.map((section) => fields[section])
    .filter(isRecord)
    .flatMap((section) => Object.entries(section).map(([name, range]) => npm(name, String(range))));
}

function table(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

/** Poetry has a table of names and ranges, in which a bare version is exact. */
function poetry([name, wanted]: [string, unknown]): Declared {
  const { version = wanted, git, url, path } = table(wanted);
  const source = git ?? url ?? path;
  if (typeof source === "string") return python(`${name} @ ${source}`);
  const range = typeof version === "string" ? version : "";
  const declared = `${name} ${range}`.trim();
  return { ...python(name), version: /^(?:==)?(\d[\w.!+-]*)$/.exec(range)?.[1], declared };
}

function inProject(text: string): Declared[] {
  const fields = parseToml(text);
  const [project, own] = [table(fields.project), table(table(fields.tool).poetry)];
  const lists = [
    project.dependencies,
    table(fields["build-system"]).requires,
    ...Object.values(table(project["optional-dependencies"])),
    // A table in a group only includes another group.
    ...Object.values(table(fields["dependency-groups"])).map((group) =>
      Array.isArray(group) ? group.filter((item) => !isRecord(item)) : group,
    ),
  ];
  const ranges = [own, ...Object.values(table(own.group))].flatMap((group) =>
    Object.entries(table(table(group).dependencies)),
  );
  return [...lists.flatMap(listed).map(python), ...ranges.filter(([name]) => name !== "python").map(poetry)];
}

function inScript(text: string): Declared[] {
  const metadata = SCRIPT_METADATA.exec(text)?.[1]?.replace(/^# ?/gm, "") ?? "";
  return listed(parseToml(metadata).dependencies).map(python);
}

function declaredIn(path: string, text: () => string): Declared[] {
  const name = basename(path);
  if (name === "SKILL.md") return inSkill(text());
  if (name === "package.json") return inPackage(text());
  if (/^requirements.*\.txt$/.test(name)) return inRequirements(text());
  if (name === "pyproject.toml") return inProject(text());
  return name.endsWith(".py") ? inScript(text()) : [];
}

/** What a file says that it needs. `text` is asked for only if it can say so. Throws if it does not parse. */
export function dependenciesIn(path: string, text: () => string): Dependency[] {
  return declaredIn(path, text).map((dependency) => ({
    ...dependency,
    name: plainLine(dependency.name, 300),
    declared: plainLine(dependency.declared, 300),
    path,
  }));
}
