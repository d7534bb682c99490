import { expect, it } from "vitest";
import type { ToolArgs } from "../risk/types";
import { hookAgentNamed } from "./all";
import { mapTool } from "./mapping";

const disk = { exists: (_, path) => path === "home.ts", tail: () => "" };

function why(tool: string, input: ToolArgs, name = "gemini") {
  const agent = hookAgentNamed(name);
  return agent.whyUnclear?.({ ...mapTool(agent.tools, tool, input), cwd: "/srv/site" }, disk);
}

it("refuses a path that OpenClaw would read as another", () =>
  expect(why("write", { path: "@../openclaw.json" }, "openclaw")).toContain("cannot tell which"));

it.each<[string, ToolArgs]>([
  ["write_file", { file_path: "@.gemini/settings.json" }],
  ["write_file", { file_path: "/srv/site/%2Egemini/settings.json" }],
  ["read_file", { file_path: "file:///srv/site/.env" }],
  ["read_many_files", { include: ["a.ts", "@.env"] }],
  ["grep_search", { dir_path: "%2essh" }],
  ["replace", { file_path: "settings.json", old_string: "a" }],
])("refuses Gemini CLI's %s %j", (tool, input) => expect(why(tool, input)).toContain("cannot tell which"));

it.each<[string, ToolArgs, string?]>([
  ["write_file", { file_path: "./@types/100% new.ts" }],
  ["replace", { file_path: "home.ts", old_string: "a" }],
  ["replace", { file_path: "/srv/site/gone.ts", old_string: "a" }],
  ["replace", { file_path: "new.ts", old_string: "" }],
  ["get_page", { path: "/a%20b" }],
  ["Write", { file_path: "@types/a%20b.ts" }, "claude"],
])("passes %s %j", (tool, input, name) => expect(why(tool, input, name)).toBeUndefined());
