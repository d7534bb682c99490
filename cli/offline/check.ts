import { once } from "node:events";
import { homedir } from "node:os";
import { join } from "node:path";
import type { WireAction } from "@/lib/core/api/actions";
import type { Verdict } from "@/lib/core/gate/lifecycle";
import { rule } from "@/lib/core/gate/order";
import { refuseLargeCall } from "@/lib/core/gate/call-size";
import { parseJson } from "@/lib/core/json/parse";
import { isRefusal, parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { numberedLines, placeInWords, routeInWords } from "@/lib/core/risk/cited";
import type { Call, Finding } from "@/lib/core/risk/types";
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
  const [{ loadPolicy }, { judgeOnDisk }, { Downloads }, { Exports }] = await Promise.all([
    import("../policy-file"),
    import("@/lib/host/evidence/gather"),
    import("@/lib/host/evidence/downloads"),
    import("@/lib/host/evidence/exports"),
  ]);
  const [policy, downloads, exported] = [loadPolicy(policyFile), new Downloads(), new Exports()];
  return (call) => {
    const since = call.since === undefined ? undefined : Date.parse(call.since);
    const exports = call.since === undefined ? undefined : exported.of(`${call.home}\n${call.since}`);
    const { assessment } = judgeOnDisk(call, policy, { since, downloads, exports, workspace: call.cwd });
    const { score, display, headline, blockedBy, failed } = assessment;
    const { verdict, findings } = rule(assessment, {
      mode: policy.mode,
      headless: policy.headless,
      context: call.context,
    });
    return { verdict, score, display, findings, headline, isUnreadable: failed && blockedBy !== undefined };
  };
}

function describeCited(finding: Finding): string[] {
  if (!finding.path) return [];
  const [lines, route] = [numberedLines(finding), routeInWords(finding, process.cwd())];
  const digits = String(lines.at(-1)?.number).length;
  return [
    `    in: ${placeInWords(finding, process.cwd())}${route && `, reached from ${route}`}`,
    ...lines.map(
      ({ number, text, isCited }) =>
        `    ${isCited ? ">" : " "} ${String(number).padStart(digits)} │ ${text}`,
    ),
  ];
}

function describe({ verdict, score, display, findings, headline }: ReturnType<Judge>): string {
  const points = [...display];
  const details = findings.flatMap((finding) => {
    const { rule: name, reason, severity, span } = finding;
    const line = `  ${severity ? `${severity}, ` : ""}${name}: ${reason}`;
    const isPart = span && span[1] > span[0] && span[1] - span[0] < points.length;
    const at = isPart ? [`    at: ${oneLine(points.slice(...span).join(""), 120)}`] : [];
    return [line, ...at, ...describeCited(finding)];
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
  const sinceSchema = z.iso.datetime({
    offset: true,
    error: "expected the ISO time at which the session began, with its zone, such as 2026-03-01T09:30:00Z",
  });
  const callSchema = proposalSchema
    .pick({
      tool: true,
      args: true,
      cwd: true,
      home: true,
      agentHome: true,
      companionFolder: true,
      backend: true,
      context: true,
    })
    .extend({ since: sinceSchema.nullish().transform((time) => time ?? undefined) });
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

  // Each is answered before the next is judged, since a caller may change the disk in between.
  for await (const lines of lineBatches(process.stdin))
    for (const line of lines) {
      const answered = answer(line);
      if (answered && !process.stdout.write(`${JSON.stringify(answered)}\n`))
        await once(process.stdout, "drain");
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
