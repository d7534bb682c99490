import { textIn } from "../../json/values";
import type { ToolArgs } from "../../risk/types";
import {
  acting,
  each,
  listing,
  type Mapping,
  onFile,
  READ_RESOURCE,
  shell,
  to,
  type ToolTable,
} from "../mapping";

/** Its releases name an argument in more than one way. */
const spelling = (input: ToolArgs, ...names: string[]): string =>
  names.find((name) => input[name]) ?? names[0]!;
const pathIn = (input: ToolArgs): string =>
  spelling(input, "file_path", "path", "target_file", "target_directory", "target_notebook");
const onItsFile =
  (tool: string) =>
  (input: ToolArgs): Mapping =>
    onFile(tool, pathIn(input));

export const TOOLS: ToolTable = {
  Shell: (input) => shell("description", { [spelling(input, "cwd", "working_directory")]: "workdir" }),
  Read: onItsFile("read_file"),
  Write: onItsFile("write_file"),
  ...each("Edit StrReplace EditNotebook", onItsFile("patch")),
  Delete: (input) => {
    const path = textIn(input[pathIn(input)]);
    return { tool: "patch", adds: { mode: "patch", patch: path ? `*** Delete File: ${path}` : "" } };
  },
  Grep: (input) =>
    to("search_files", { [pathIn(input)]: "path", glob: "file_glob", output_mode: "output_mode" }),
  ...each("Glob List LS", (input: ToolArgs) => listing(pathIn(input))),
  SemanticSearch: to("repo_map"),
  ReadLints: to("read_lints"),
  ...each("WebFetch Fetch", to("web_extract")),
  WebSearch: to("web_search", { search_term: "query" }),
  Task: to("delegate_task", { description: "goal" }),
  ...each("Await AwaitShell", acting("process", "wait")),
  TodoWrite: to("todo"),
  ...each("CreatePlan SwitchMode", to("plan_step")),
  AskQuestion: to("clarify"),
  ListMcpResources: to("list_mcp_resources"),
  FetchMcpResource: (input) => {
    const saved = spelling(input, "downloadPath", "download_path");
    return input[saved] ? to("save_mcp_resource") : READ_RESOURCE;
  },
};
