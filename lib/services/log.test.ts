import { afterEach, expect, it, vi } from "vitest";
import { log, logFault } from "./log";
import { takeSingleton } from "./singleton";

function logged(env: Record<string, string>, write: () => void) {
  takeSingleton("log");
  for (const [name, value] of Object.entries(env)) vi.stubEnv(`COUNTERSIGN_LOG_${name}`, value);
  const stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  write();
  return stderr.mock.calls.map(([line]) => line).join("");
}

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

it("writes a fault as one JSON line, without its secrets", () => {
  const error = new Error("postgresql://app:hunter2hunter2@db/app\nat /join/abc123 \u001b[2J");
  const line = logged({ FORMAT: "json" }, () => logFault("It failed", error));
  expect(JSON.parse(line)).toMatchObject({ level: "error", msg: "It failed", time: expect.any(String) });
  expect(line).not.toMatch(/hunter2|abc123|u001b/);
});

it("leaves out the input that a library's message quotes", () => {
  const query = Object.assign(
    new Error("Invalid call:\n{ headline: 'Dear Ann' }\n\nArgument id is missing."),
    {
      name: "PrismaClientValidationError",
    },
  );
  const lines = logged({}, () => {
    logFault("One", query);
    logFault("Two", new SyntaxError('"Dear Ann" is not valid JSON'));
  });
  expect(lines).toContain("Argument id is missing.");
  expect(lines).not.toContain("Ann");
});

it("writes plain lines for a terminal, from the level that is set", () => {
  const lines = logged({ FORMAT: "text", LEVEL: "WARN" }, () => {
    log().info("Quiet");
    log().warn({ action: "a1", cause: "No answer" }, "Slow");
  });
  expect(lines).toMatch(/^\d\d:\d\d:\d\d warn {2}Slow: No answer action=a1\n$/);
});

it("names a level that does not exist", () => {
  expect(() => logged({ LEVEL: "loud" }, log)).toThrow("COUNTERSIGN_LOG_LEVEL must be one of debug");
});
