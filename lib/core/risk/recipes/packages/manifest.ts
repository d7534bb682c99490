// A package.json, its scripts and its workspaces.
import { posix } from "node:path";
import { joinPath } from "../../../shell/data";
import type { Call } from "../../commands/call";
import { globMatches } from "../../paths/glob";
import {
  asWords,
  entriesOf,
  exportVariable,
  inFolder,
  jsonIn,
  keyIn,
  listed,
  type ProjectFile,
  readFile,
  readNearest,
  runLine,
  textsIn,
  under,
  upwards,
  yamlIn,
} from "../project";

export class Package {
  readonly json: unknown;
  readonly name: string;

  constructor(
    private readonly call: Call,
    readonly file: ProjectFile,
  ) {
    this.json = jsonIn(file);
    this.name = textsIn(under(this.json, "name"))[0] ?? "";
  }

  get scripts(): string[] {
    return entriesOf(under(this.json, "scripts")).map(([name]) => name);
  }

  /** Runs one script, if there is one of that name. */
  runOnly(name: string, args: string[] = []): void {
    const { call, file } = this;
    const [text] = textsIn(under(this.json, "scripts", name));
    if (text === undefined) return;
    inFolder(call, file.folder, () => {
      const [version = ""] = textsIn(under(this.json, "version"));
      const given = {
        npm_execpath: "npm",
        npm_lifecycle_event: name,
        npm_package_name: this.name,
        npm_package_version: version,
        INIT_CWD: call.step.cwd,
      };
      for (const [variable, value] of Object.entries(given)) exportVariable(call, variable, value);
      for (const [key, value] of entriesOf(under(this.json, "config")))
        exportVariable(call, `npm_package_config_${key}`, String(textsIn(value)));
      runLine(call, `${text.replaceAll("\n", "; ")} ${asWords(args)}`, keyIn(file, "scripts", name));
    });
  }

  /** Runs it between its `pre` and `post` hooks. */
  run(name: string, args: string[] = []): void {
    if (!this.scripts.includes(name)) return;
    this.runOnly(`pre${name}`);
    this.runOnly(name, args);
    this.runOnly(`post${name}`);
  }
}

export function nearestPackage(call: Call, folder: string): Package | undefined {
  const file = readNearest(call, folder, ["package.json"]);
  return file && new Package(call, file);
}

function patternsIn(call: Call, folder: string): string[] {
  const pnpm = yamlIn(call, readFile(call, `${folder}/pnpm-workspace.yaml`));
  const own = under(jsonIn(readFile(call, `${folder}/package.json`)), "workspaces");
  return textsIn(under(pnpm, "packages") ?? under(own, "packages") ?? own);
}

export interface Workspaces {
  root: string;
  /** The folders of its packages. */
  folders: string[];
}

export function workspacesAround(call: Call, start: string): Workspaces {
  for (const root of upwards(call, start)) {
    const patterns = patternsIn(call, root).filter((pattern) => !pattern.startsWith("!"));
    if (patterns.length === 0) continue;
    const files = patterns
      .flatMap((pattern) =>
        pattern.includes("**")
          ? ["*", "*/*"].map((depth) => pattern.replace(/\*\*(?:\/\*)?/, depth))
          : pattern,
      )
      .flatMap((pattern) => listed(call, `${root}/${pattern}/package.json`));
    return { root, folders: [...new Set(files)].map((path) => posix.dirname(path)) };
  }
  return { root: start, folders: [] };
}

/** The packages that some filters name, by name or folder. One that goes by history or dependents stands for all. */
export function selectPackages(call: Call, { root, folders }: Workspaces, filters: string[]): Package[] {
  const read = (chosen: string[]): Package[] =>
    chosen.flatMap((folder) => {
      const file = readFile(call, `${folder}/package.json`);
      return file ? new Package(call, file) : [];
    });
  const fits = (filter: string, { name, file }: Package): boolean =>
    [name, name.slice(name.indexOf("/") + 1)].some((each) => globMatches(filter, each)) ||
    [call.step.cwd, root].some(
      (from) =>
        globMatches(joinPath(from, filter), file.folder) ||
        file.folder.startsWith(`${joinPath(from, filter)}/`),
    );
  const wanted = filters
    .filter((filter) => !filter.startsWith("!"))
    .map((filter) => filter.replace(/^\{|\}$/g, ""));
  const unwanted = filters
    .filter((filter) => filter.startsWith("!") && !filter.includes("..."))
    .map((filter) => filter.slice(1));
  if (wanted.length === 0 || wanted.some((filter) => /\.\.\.|[[{]/.test(filter)))
    return read(folders).filter((each) => !unwanted.some((filter) => fits(filter, each)));
  return wanted.flatMap((filter) => {
    // A package's folder usually has its name, which saves reading every other.
    const likely = read(folders.filter((folder) => posix.basename(folder) === posix.basename(filter)));
    const found = likely.filter((each) => fits(filter, each));
    return found.length > 0 ? found : read(folders).filter((each) => fits(filter, each));
  });
}
