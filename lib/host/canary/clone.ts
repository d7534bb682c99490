import fs from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { modelSignIns, modelVariables, secretsIn } from "@/lib/core/canary/credentials";
import { canarySettings, differences } from "@/lib/core/canary/settings";
import { parseConfig, settingAt, type Settings } from "@/lib/core/hermes/config";
import { isRefusal, Refusal } from "@/lib/core/refusal";
import { decodeTextFile } from "@/lib/core/text/decode";
import { countOf } from "@/lib/core/text/words";
import type { Bounds } from "../companion/bounds";
import { readIfPresent } from "../files";
import { type HermesHome, readConfigText } from "../hermes/home";
import { readVariables } from "../hermes/variables";
import { skillRoots } from "../staged/read-skills";
import { readTree, type Tree, treeOf, under } from "./tree";

const PERSONA = ["SOUL.md", "memories/MEMORY.md", "memories/USER.md"];

/** A profile as its canary will have it. */
export interface Clone {
  profile: HermesHome;
  /** All but the skills. */
  files: Tree;
  skills: Tree;
  /** Each folder of skills, and where its copy is in the canary. */
  roots: { real: string; copy: string }[];
  /** The values of the model's credentials, to keep out of the report. */
  secrets: string[];
  /** The profile runs a skill's inline shell snippets, which its canary does not. */
  runsSnippets: boolean;
  notes: string[];
}

function readText(file: string): string {
  const bytes = readIfPresent(file);
  try {
    return bytes ? decodeTextFile(bytes) : "";
  } catch {
    throw new Refusal("invalid", `${file} is not UTF-8 text.`);
  }
}

/** A named profile with no sign-ins of its own uses the default profile's. */
function readSignIns({ path, root }: HermesHome): unknown {
  const file = [path, root].map((folder) => join(folder, "auth.json")).find((each) => fs.existsSync(each));
  try {
    return file && JSON.parse(readText(file));
  } catch (error) {
    throw isRefusal(error) ? error : new Refusal("invalid", `${file} is not valid JSON.`);
  }
}

/** Either would give the skill on trial more reach than the agent itself has. */
function assertNoWiderReach(profile: HermesHome, backends: unknown[]): void {
  if (process.getuid?.() === 0 && profile.owner.uid !== 0) {
    throw new Refusal("forbidden", `A canary of ${profile.path} would run as root. Run this as its owner.`);
  }
  const backend = backends.find((each) => each && each !== "local");
  if (!backend) return;
  throw new Refusal(
    "invalid",
    `This profile runs its commands in ${String(backend)}, and a canary would run them on this machine. Try the skill with a profile whose terminal.backend is local.`,
  );
}

function hermesFiles(settings: Settings, variables: Record<string, string>, signIns?: string): Tree {
  const assignments = Object.entries(variables).map(
    ([name, value]) => `${name}='${value.replace(/['\\]/g, "\\$&")}'\n`,
  );
  return treeOf({
    "config.yaml": stringify(settings, { version: "1.1", aliasDuplicateObjects: false }),
    ".env": assignments.join(""),
    ...(signIns !== undefined && { "auth.json": signIns }),
    // Or Hermes would add its bundled skills, among them any that the change deletes.
    ".no-bundled-skills": "",
  });
}

/** Reads, and writes nothing. With `bounds`, what lies outside the companion's folders is left out. */
export async function cloneProfile(profile: HermesHome, bounds?: Bounds): Promise<Clone> {
  bounds?.locate(profile.config);
  const { settings: original } = parseConfig(readConfigText(profile) ?? "");
  const own = readVariables(profile);
  assertNoWiderReach(profile, [settingAt(original, ["terminal", "backend"]) ?? own.TERMINAL_ENV]);

  const notes = differences(original);
  const isReadable = (path: string): boolean => {
    try {
      return fs.existsSync(bounds?.locateContent(path) ?? path);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      notes.push(error.message);
      return false;
    }
  };

  const roots = skillRoots(profile.path).map((real, index) => ({
    real,
    copy: index === 0 ? "skills" : `external-skills/${index}`,
  }));
  const skills: Tree = new Map();
  for (const { real, copy } of roots.filter((root) => isReadable(root.real))) {
    const { tree, leftOut } = await readTree(real);
    under(copy, tree).forEach((file, path) => skills.set(path, file));
    if (leftOut.length > 0)
      notes.push(`The canary lacks ${countOf(leftOut.length, "link")} in ${real}, such as ${leftOut[0]}.`);
  }

  const settings = canarySettings(
    original,
    roots.slice(1).map(({ copy }) => copy),
  );
  const variables = modelVariables(settings, { ...process.env, ...own });
  const store = readSignIns(profile);
  const signIns = store === undefined ? undefined : modelSignIns(settings, store);
  const files = hermesFiles(settings, variables, signIns);
  for (const name of PERSONA.filter((each) => isReadable(join(profile.path, each))))
    files.set(name, { content: readIfPresent(join(profile.path, name)) ?? "" });

  const secrets = secretsIn(variables, [settings, JSON.parse(signIns ?? "{}")]);
  const runsSnippets = Boolean(settingAt(original, ["skills", "inline_shell"]));
  return { profile, files, skills, roots, secrets, runsSnippets, notes };
}
