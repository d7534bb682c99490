import fs from "node:fs";
import { expect, it, onTestFinished, vi } from "vitest";
import { outcomeSchema, proposalSchema } from "@/lib/core/api/actions";
import { hookAgentNamed } from "@/lib/core/agents/all";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import { callIn, readPayload } from "@/lib/core/hooks/payload";
import { hookHome } from "@/lib/host/hooks/home";
import { readSettings } from "@/lib/host/hooks/install";
import { noteOpenCall } from "@/lib/host/hooks/open-calls";
import { scratchHome } from "@/test/scratch-home";
import { ConsoleClient } from "../console-client";
import { answer } from "./answer";
import { whyHooksAreOff } from "./setup";

it("says how long a call ran, so that the outcome of a slow one does not count as late", async () => {
  onTestFinished(() => void vi.restoreAllMocks());
  const agent = hookAgentNamed("codex");
  const home = hookHome(agent, scratchHome().path);
  const event = { hook_event_name: "PostToolUse", tool_name: "mcp__crm__create_contract", tool_input: {} };
  const payload = readPayload(agent, JSON.stringify(event));
  const [releasedAt, endedAt] = [Date.now() - 10_000, Date.now()];
  vi.spyOn(Date, "now").mockReturnValueOnce(releasedAt);
  noteOpenCall(home.calls, callIn(payload), "a1", false);

  const request = vi.spyOn(ConsoleClient.prototype, "request").mockResolvedValue({});
  await answer({ home, console: { url: "https://console.invalid", token: "token" } }, payload);
  const [, path, body] = request.mock.calls[0];
  const { ran } = outcomeSchema.parse(body);
  expect([path, Date.parse(ran.from)]).toEqual(["/actions/a1/outcome", releasedAt]);
  expect(Date.parse(ran.to)).toBeGreaterThanOrEqual(endedAt);
});

it("says where a companion's folder was moved to, so that the rules guard it there", async () => {
  onTestFinished(() => void vi.restoreAllMocks());
  const agent = hookAgentNamed("codex");
  const home = hookHome(agent, scratchHome().path);
  const folder = scratchHome().at("kept/copies");
  fs.mkdirSync(home.ours);
  fs.writeFileSync(`${home.ours}/companion.json`, JSON.stringify({ folder, agent: "key" }));
  const event = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "ls" } };
  const request = vi.spyOn(ConsoleClient.prototype, "request").mockResolvedValue({});
  const run = { home, console: { url: "https://console.invalid", token: "token" }, holdSeconds: 1 };
  await answer(
    { ...run, interrupt: AbortSignal.timeout(2000) },
    readPayload(agent, JSON.stringify(event)),
  ).catch(() => {});

  const proposal = proposalSchema.parse(request.mock.calls[0][2]);
  const blockedBy = (command: string) =>
    assess({ ...proposal, args: { command } }, DEFAULT_POLICY).blockedBy?.rule;
  const reaching = [`cat ${folder}/agents/*`, `cd ${folder} && ls`, `tar cf x.tar ${folder}/undone`];
  expect(reaching.map(blockedBy)).toEqual(reaching.map(() => "companion_data"));
  expect([blockedBy(`rm -r ${folder}/..`), blockedBy(`cat ${folder}-of-mine/a`)]).toEqual([
    "console_data",
    undefined,
  ]);
});

it.each([true, false])(
  "tells connect and doctor whether Claude Code's plugin is enabled: %s",
  (isEnabled) => {
    const settings = JSON.stringify({ enabledPlugins: { "countersign-hook@skills-dir": isEnabled } });
    const home = hookHome(hookAgentNamed("claude"), scratchHome({ "settings.json": settings }).path);
    expect(whyHooksAreOff(home, readSettings(home))).toEqual(
      isEnabled ? undefined : expect.stringContaining("claude plugin enable"),
    );
  },
);
