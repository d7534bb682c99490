import { once } from "node:events";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { WireAction } from "@/lib/core/api/actions";
import type { Verdict } from "@/lib/core/gate/lifecycle";
import { rule } from "@/lib/core/gate/order";
import { refuseLargeCall } from "@/lib/core/gate/call-size";
import { parseJson } from "@/lib/core/json/parse";
import { isRefusal, parseOrRefuse, Refusal } from "@/lib/core/refusal";
import type { Call } from "@/lib/core/risk/types";
import { oneLine } from "@/lib/core/text/escape";
import { decodeLine, lineBatches } from "./check-input";

export interface CheckOptions {
  jsonl?: boolean;
  policy?: string;
}

type Answer = Pick<WireAction, "verdict" | "score" | "display" | "findings">;

type Checked = Call & { since?: string };

type Judge = (call: Checked) => Answer & { headline: string; isUnreadable: boolean };

const VERDICT_WORDS: Record<Verdict, string> = {
  allow: "it would run at once",
  hold: "it would wait for a person",
  block: "it would never run",
};

async function loadJudge(policyFile: string | undefined): Promise<Judge> {
  const [{ loadPolicy }, { assess }, { DiskEvidence }] = await Promise.all([
    import("../policy-file"),
    import("@/lib/core/risk/assess"),
    import("@/lib/host/evidence/disk"),
  ]);
  const policy = loadPolicy(policyFile);
  return (call) => {
    const { cwd, home = homedir(), backend = "local", since } = call;
    const isHere = backend === "local" && cwd !== undefined && isAbsolute(cwd) && existsSync(cwd);
    const evidence = isHere
      ? new DiskEvidence({ cwd, home, since: since ? Date.parse(since) : undefined })
      : undefined;
    const assessment = assess(call, policy, { evidence });
    const { score, display, headline, blockedBy, failed } = assessment;
    const { verdict, findings } = rule(assessment, {
      mode: policy.mode,
      headless: policy.headless,
      context: call.context,
    });
    return { verdict, score, display, findings, headline, isUnreadable: failed && blockedBy !== undefined };
  };
}

function describe({ verdict, score, display, findings, headline }: ReturnType<Judge>): string {
  const points = [...display];
  const details = findings.flatMap(({ rule: name, reason, severity, span }) => {
    const line = `  ${severity ? `${severity}, ` : ""}${name}: ${reason}`;
    const isPart = span && span[1] > span[0] && span[1] - span[0] < points.length;
    return isPart ? [line, `    at: ${oneLine(points.slice(...span).join(""), 120)}`] : [line];
  });
  // The bar keeps a line of the command from posing as a line of this report.
  const quoted = display.split("\n").map((line) => `  │ ${line}`);
  return [
    `${verdict} (score ${score} of 10): ${VERDICT_WORDS[verdict]}`,
    `  ${headline}`,
    ...quoted,
    ...details,
  ].join("\n");
}

function checkCommand(command: string, judge: Judge): void {
  const home = homedir();
  const agentHome = process.env.HERMES_HOME || join(home, ".hermes");
  const answer = judge({ tool: "terminal", args: { command }, cwd: process.cwd(), home, agentHome });
  if (answer.isUnreadable)
    throw new Refusal("invalid", answer.findings[0]?.reason ?? "The command cannot be read.");
  console.log(describe(answer));
  process.exitCode = answer.verdict === "allow" ? 0 : 1;
}

async function loadCallReader(): Promise<(text: string) => Checked> {
  const [{ proposalSchema }, { z }] = await Promise.all([import("@/lib/core/api/actions"), import("zod")]);
  const callSchema = proposalSchema
    .pick({
      tool: true,
      args: true,
      cwd: true,
      home: true,
      agentHome: true,
      backend: true,
      context: true,
    })
    .extend({ since: z.iso.datetime({ offset: true }).optional() });
  return (text) => {
    const line = parseJson(text);
    const { command, tool, args } = (line ?? {}) as Record<string, unknown>;
    const isCommand = command !== undefined && command !== null;
    if (isCommand === Boolean(tool ?? args))
      throw new Refusal("invalid", 'Give either {"command": …} or {"tool": …, "args": {…}}.');
    const call = parseOrRefuse(
      callSchema,
      isCommand ? { ...(line as object), tool: "terminal", args: { command } } : line,
    );
    refuseLargeCall(call);
    return call;
  };
}

async function checkLines(judge: Judge): Promise<void> {
  const readCall = await loadCallReader();
  let lineNumber = 0;
  let unreadable = 0;
  const answer = (line: Buffer): Answer | undefined => {
    lineNumber += 1;
    try {
      const text = decodeLine(line);
      if (text === "") return undefined;
      const { verdict, score, display, findings, isUnreadable } = judge(readCall(text));
      if (isUnreadable) unreadable += 1;
      return { verdict, score, display, findings };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      unreadable += 1;
      const reason = oneLine(`Line ${lineNumber} cannot be judged. ${error.message}`, 500);
      const name = error.code === "too_large" ? "too_large" : "bad_input";
      return {
        verdict: "block",
        score: 10,
        display: "",
        findings: [{ rule: name, reason, severity: "critical", line: lineNumber }],
      };
    }
  };

  for await (const lines of lineBatches(process.stdin)) {
    const output = lines
      .map(answer)
      .map((each) => (each ? `${JSON.stringify(each)}\n` : ""))
      .join("");
    if (output && !process.stdout.write(output)) await once(process.stdout, "drain");
  }
  if (unreadable === 0) return;
  console.error(
    `${unreadable === 1 ? "1 line" : `${unreadable} lines`} could not be judged. Each got the verdict block, with its cause.`,
  );
  process.exitCode = 2;
}

export async function check(command: string | undefined, options: CheckOptions): Promise<void> {
  if (options.jsonl ? command !== undefined : !command?.trim())
    throw new Refusal(
      "invalid",
      "Give either one command, in quotes, or --jsonl with lines on standard input.",
    );
  const judge = await loadJudge(options.policy);
  if (command === undefined) await checkLines(judge);
  else checkCommand(command, judge);
}
