import { describe, expect, it } from "vitest";
import { judged, marked } from "./assessed.test-helper";
import { isBrowserTool, pageAfter } from "./browser";

describe("reading, searching and planning", () => {
  it.each([
    ["read_file", { path: "README.md", offset: "5", limit: null }],
    ["read_file", { path: ["a.txt", "b.txt"] }],
    ["search_files", { pattern: "rm -rf", path: null }],
    ["web_search", { query: "how to drop a table" }],
    ["todo", { todos: [{ content: "delete everything" }] }],
    ["skill_view", { name: "notes" }],
    ["memory", { action: "search", target: "memory" }],
    ["cronjob_manage", { action: "list" }],
    ["process_manage", { action: "poll", session_id: "p1" }],
    ["ha_list_entities", {}],
    ["discord", { action: "fetch_messages" }],
    ["computer_use", { action: "capture" }],
    ["browser_navigate", { url: "example.com" }],
    ["todo_list", {}],
    ["browser_vault_list", {}],
    ["manage_connections", {}],
    ["manage_catalog", { action: "search", query: "calendar" }],
    ["desktop_project", { action: "list" }],
    ["desktop_preview", { action: "read" }],
    ["drive_preview", { action: "elements" }],
    ["annotate_preview", { action: "remove" }],
    ["gui_tour", {}],
    ["show_tip", { text: "Try this" }],
    ["spotify_playlists", { action: "list" }],
    ["honcho_search", { query: "pets" }],
    ["terminal", { command: "ls", background: "true", timeout: null, workdir: null }],
  ])("pass, even in manual mode: %s %j", (tool, args) =>
    expect(judged(tool, args, "mode: manual")).toMatchObject({
      verdict: "allow",
      readOnly: true,
      unknownTool: false,
    }),
  );

  it.each([
    ["read_file", { path: "~/.ssh/id_ed25519" }],
    ["read_file", { path: '["a.txt", "~/.aws/credentials"]' }],
    ["search_files", { pattern: ".", path: "~/.ssh" }],
    ["browser_navigate", { url: "file:///home/dev/.ssh/id%5Frsa" }],
    ["web_extract", { urls: [`https://example.com/?k=ghp_${"Ex4mple".repeat(5)}`] }],
  ])("wait when they reach for a secret: %s %j", (tool, args) =>
    expect(judged(tool, args).verdict).toBe("hold"),
  );
});

describe("changes", () => {
  it.each([
    ["write_file", { path: "src/a.ts", content: "a\nb\n" }, "allow", "Write src/a.ts (2 lines)"],
    ["patch", { path: "a.txt", old_string: "a", new_string: "b", patch: null }, "allow", "Edit a.txt"],
    ["write_file", { path: "/etc/hosts", content: "" }, "hold", "Write /etc/hosts (0 lines)"],
    ["delegate_task", { goal: "Tidy the docs" }, "allow", "Delegate task: Tidy the docs"],
    ["desktop_project", { action: "switch", name: "shop" }, "allow", "Desktop project switch: shop"],
    ["desktop_project", { action: "purge" }, "hold", "Desktop project purge"],
    ["drive_preview", { action: "type", text: "hunter2" }, "allow", "Drive preview type: ••••••"],
    [
      "manage_connections",
      { action: "install", connectors: ["linear"] },
      "hold",
      "Manage connections install: linear",
    ],
    [
      "browser_vault_fill",
      { handle: "op:1" },
      "hold",
      "Enter a saved password, card or address on the open page",
    ],
    ["browser_vault_enter_code", {}, "hold", "Enter a one-time sign-in code on the open page"],
    ["spotify_playback", { action: "pause" }, "allow", "Spotify playback pause"],
    ["spotify_library", { action: "remove" }, "hold", "Spotify library remove"],
    ["kanban_complete", { task_id: "t1" }, "allow", "Kanban complete: t1"],
    ["kanban_delete_board", { id: "b1" }, "hold", "Delete board b1"],
    ["image_generate", { prompt: "A house" }, "allow", "Image generate: A house"],
    ["browser_click", { ref: "e2" }, "allow", "Click e2 on the open page"],
    ["browser_console", { expression: "document.title" }, "allow", "Run a script on the open page"],
    ["browser_console", { expression: "document.cookie" }, "hold", "Run a script on the open page"],
    ["yb_send_dm", { user: "ann", message: "Hi" }, "hold", "Send a message to ann: Hi"],
    ["discord_admin", { action: "add_role" }, "hold", "Discord admin add role"],
    ["computer_use", { action: "click" }, "hold", "Use the desktop: click"],
    [
      "ha_call_service",
      { domain: "lock", service: "unlock", entity_id: "lock.door" },
      "hold",
      "Call lock.unlock on lock.door",
    ],
    ["process", { action: "kill", session_id: "p1" }, "allow", "Stop its own background process p1"],
    ["process", { action: "teleport" }, "hold", "Act on background process"],
  ])("%s %j: %s", (tool, args, verdict, headline) =>
    expect(judged(tool, args)).toMatchObject({ verdict, headline, readOnly: false, reviewable: false }),
  );

  it("resolves a command's paths against its workdir, and says so", () => {
    const result = judged("terminal", { command: "rm -r old", workdir: "../site" });
    expect(result).toMatchObject({ display: "rm -r old", subjects: ["path:/home/dev/site/old"] });
    expect(result.headline).toMatch(/^In \.\.\/site: /);
    expect(judged("terminal", { command: "rm -rf *", workdir: "/" }).verdict).toBe("block");
  });

  it("judges every file of a patch, whatever its mode says", () => {
    const patch =
      "*** Begin Patch\n*** Update File: a.py\n+x = 1\n*** Move File: b.py -> ~/.hermes/config.yaml\r\n*** End Patch";
    const result = judged("patch", { mode: "replace", path: "c.py", patch });
    expect(result).toMatchObject({ verdict: "hold", score: 9 });
    expect(result.subjects).toEqual(
      ["app/c.py", "app/a.py", "app/b.py", ".hermes/config.yaml"].map((path) => `path:/home/dev/${path}`),
    );
    expect(marked(result)).toBe("*** Move File: b.py -> ~/.hermes/config.yaml");
  });

  it("blocks any touch of the console's data folder", () => {
    const surroundings = { dataFolder: "/srv/console" };
    for (const tool of ["read_file", "write_file", "search_files", "mcp__fs__read_file"])
      expect(judged(tool, { path: "/srv/console/secret" }, "mode: off", surroundings).verdict).toBe("block");
  });
});

describe("input to a process", () => {
  it.each([
    ["y\n", "allow"],
    [2, "allow"],
    [null, "allow"],
    ["\x03", "allow"],
    ["rm -r data", "hold"],
    ["echo a\rrm -r data\r", "hold"],
    ["print('a', (1", "hold"],
    ["rm -rf /", "block"],
  ])("%j: %s", (data, verdict) => {
    expect(judged("process", { action: "write", data }).verdict).toBe(verdict);
    expect(judged("process_manage", { action: "Submit", data }).verdict).toBe(verdict);
  });

  it("masks an answer to a password prompt", () => {
    expect(JSON.stringify(judged("process", { action: "submit", data: "Made-up99\n" }))).not.toContain(
      "Made-up99",
    );
  });
});

describe("self-modification", () => {
  it.each([
    ["memory", { action: "add", target: "user", content: "Likes tea" }, 3],
    ["memory", { action: "remove", old_text: "tea" }, 4],
    ["memory", { action: null, operations: [{ action: "add" }, { action: "replace" }] }, 4],
    ["memory", { action: "search", operations: '[{"action":"remove"}]' }, 4],
    ["skill_manage", { action: "create", name: "notes", content: "…" }, 6],
    ["skill_manage", { action: "write_file", name: "notes", file_path: "references/a.md" }, 6],
    [
      "skill_manage",
      {
        operations: [
          { action: "patch", name: "a" },
          { action: "write_file", name: "a", file_path: "scripts/run" },
        ],
      },
      7,
    ],
    ["skill_manage", { action: "write_file", name: "a", file_path: "../../config.yaml" }, 9],
    ["cronjob", { action: "create", schedule: "0 9 * * *", prompt: "Report" }, 7],
    ["cronjob_manage", { action: "remove", job_id: "j1" }, 7],
    ["setup_mcp", { server: "crm" }, 9],
    ["write_file", { path: "~/.hermes/skills/a/SKILL.md", content: "" }, 6],
    ["write_file", { path: "~/.hermes/skills/a/scripts/run.py", content: "" }, 7],
    ["mcp__fs__write_file", { path: "/home/dev/.hermes/config.yaml" }, 9],
    ["terminal", { command: "echo a >> ~/.hermes/skills/a/SKILL.md" }, 6],
  ])("%s %j scores %i, and no model reviews it", (tool, args, score) =>
    expect(judged(tool, args)).toMatchObject({ score, reviewable: false, readOnly: false }),
  );
});

it.each([
  ["terminal", {}],
  ["terminal", { command: ["rm", "-rf", "/"] }],
  ["terminal", { command: "ls", workdir: 5 }],
  ["execute_code", { code: null }],
  ["write_file", { path: { name: "a" }, content: "" }],
  ["read_file", { path: [1] }],
  ["patch", { mode: "patch", patch: "--- a\n+++ b" }],
  ["process", { action: "write", data: ["ls"] }],
  ["process", { action: ["write"] }],
  ["memory", { operations: "add" }],
])("never releases %s with %j", (tool, args) =>
  expect(judged(tool, args, "mode: off")).toMatchObject({
    verdict: "block",
    failed: true,
    blockedBy: { rule: "bad_arguments" },
  }),
);

describe("typed text", () => {
  it.each([
    ["browser_type", { ref: "e4", text: "plain made up words" }],
    ["mcp__playwright__browser_fill_form", { fields: [{ name: "Code", value: "plain made up words" }] }],
    ["computer_use", { action: "type", text: "plain made up words" }],
  ])("is masked everywhere for %s", (tool, args) => {
    const result = judged(tool, args);
    expect(JSON.stringify(result)).not.toContain("made up");
    expect(result.hidesText).toBe(true);
  });

  it("stays readable when it is a command", () => {
    expect(judged("computer_use", { action: "type", text: "rm -rf ~" })).toMatchObject({
      verdict: "block",
      hidesText: false,
    });
  });
});

describe("the browser's page", () => {
  it("knows browser tools", () => {
    expect(
      [
        "browser_click",
        "mcp__pw__browser_type",
        "mcp_puppeteer_click",
        "clear_browser_cache",
        "terminal",
      ].map(isBrowserTool),
    ).toEqual([true, true, true, false, false]);
  });

  it.each([
    [
      "browser_navigate",
      { url: "https://ann:pw@Example.com:8443/a?token=x" },
      undefined,
      "https://example.com",
    ],
    ["browser_navigate", { url: "example.com/a" }, undefined, "https://example.com"],
    [
      "browser_navigate",
      { url: "https://a.example" },
      '{"success":true,"url":"https://b.example/x"}',
      "https://b.example",
    ],
    ["browser_navigate", { url: "https://a.example" }, '{"success":false,"error":"refused"}', undefined],
    ["browser_navigate", { url: "javascript:go()" }, undefined, undefined],
    ["browser_click", { ref: "e1" }, { url: "https://b.example" }, "https://b.example"],
    ["browser_click", { url: "https://a.example" }, "not json", undefined],
    [
      "mcp__pw__browser_click",
      {},
      '{"result":"### Page\\n- Page URL: https://b.example/x"}',
      "https://b.example",
    ],
    ["browser_console", { expression: "1" }, '{"url":"https://b.example"}', undefined],
    ["web_extract", { url: "https://a.example" }, undefined, undefined],
  ])("after %s %j with %j is %s", (tool, args, result, page) =>
    expect(pageAfter(tool, args, result)).toBe(page),
  );
});

it("holds a search through the contents of the whole home folder", () => {
  expect(judged("search_files", { path: "~", pattern: "KEY" }).verdict).toBe("hold");
  expect(judged("search_files", { path: "~", pattern: "*.pdf", target: "files" }).verdict).toBe("allow");
  expect(judged("search_files", { pattern: "KEY" }).verdict).toBe("allow");
});
