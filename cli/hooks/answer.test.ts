import { expect, it, onTestFinished, vi } from "vitest";
import { outcomeSchema } from "@/lib/core/api/actions";
import { hookAgentNamed } from "@/lib/core/agents/all";
import { callIn, readPayload } from "@/lib/core/hooks/payload";
import { hookHome } from "@/lib/host/hooks/home";
import { noteOpenCall } from "@/lib/host/hooks/open-calls";
import { scratchHome } from "@/test/scratch-home";
import { ConsoleClient } from "../console-client";
import { answer } from "./answer";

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
