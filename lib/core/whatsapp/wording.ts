import type { WireAction } from "../api/actions";
import { undoWords } from "../channels/undo-extent";
import { citedLines } from "../risk/cited";
import type { Assessment } from "../risk/types";
import type { UndoLabel } from "../undo/types";
import { filledIn, type Wording } from "./templates";
import { monospace, quotedWithin } from "./text";

export interface Request extends Pick<
  WireAction,
  "headline" | "agent" | "tool" | "display" | "expiresAt" | "undo" | "findings"
> {
  fingerprint?: string;
  undoAsShown?: UndoLabel & { seconds?: number };
  options: string[];
  cwd?: string;
  backend?: string;
  fields?: Assessment["fields"];
}

const LONGEST_BODY = 1024;
/** Blank lines could otherwise push the risky part out of sight. */
const MOST_LINES = 20;
const NOT_IN_A_TEMPLATE = /[\n\t]| {5}/;
const CODE_TOOLS = ["terminal", "execute_code"];

function deadline(expiresAt: string, now: Date): string {
  const at = new Date(expiresAt);
  const seconds = Math.max(0, Math.round((at.getTime() - now.getTime()) / 1000));
  const left = seconds < 120 ? `${seconds} s` : `about ${Math.round(seconds / 60)} min`;
  return `${at.toLocaleTimeString("en-GB", { timeZoneName: "short" })}, in ${left}`;
}

/** The whole call, or nothing if it would not read exactly as it is. */
function wholeCall(request: Request, inTemplate: boolean): string | undefined {
  const { tool, display, options, cwd, backend, fields = [] } = request;
  const isCode = CODE_TOOLS.includes(tool);
  // Flat arguments have a line each, and lose nothing by standing side by side.
  const areFlat = !isCode && !/│|^\s/m.test(display);
  const parts = [
    ...(tool === "terminal" ? [] : [tool]),
    ...(areFlat ? display.split("\n") : [display]),
    ...options,
  ].filter(Boolean);
  // A relative path means nothing without its folder. An MCP server has its own.
  const isPlaced = !tool.startsWith("mcp_");
  const notes = [
    ...(isPlaced && cwd ? [["In", cwd]] : []),
    ...(isPlaced && backend && backend !== "local" ? [["On", backend]] : []),
    ...citedLines(request.findings, cwd).map(({ place, text }) => ["Runs", `${place}: ${text}`]),
    ...fields.flatMap(({ name, before, after }) =>
      after === undefined ? [] : [["Now", `${name}: ${before ?? "not set"}`]],
    ),
  ] as [string, string][];
  const texts = [...parts, ...notes.map(([, text]) => text)];
  if (texts.some((text) => text.length > LONGEST_BODY || text.includes("`"))) return undefined;

  const shown = [...parts.map(monospace), ...notes.map(([label, text]) => `${label} ${monospace(text)}`)];
  const call = inTemplate ? shown.join(" │ ") : `\n${shown.join("\n")}`;
  const fits = inTemplate ? !NOT_IN_A_TEMPLATE.test(call) : call.split("\n").length <= MOST_LINES + 1;
  return fits ? call : undefined;
}

/** The `request` wording, which offers Approve, only if all of the call is in it. */
export function requestWording(request: Request, link: string, now: Date, inTemplate: boolean): Wording {
  const facts = [
    quotedWithin(request.headline, 260),
    quotedWithin(request.agent, 80),
    undoWords(request),
    deadline(request.expiresAt!, now),
    request.fingerprint!,
  ];
  const call = wholeCall(request, inTemplate);
  const whole: Wording | undefined = call
    ? { template: "request", values: [...facts, call, link] }
    : undefined;
  if (whole && filledIn(whole).length <= LONGEST_BODY) return whole;
  return { template: "review", values: [...facts, link] };
}

export function confirmText(request: Request): string {
  const why = request.undo?.why ?? request.undoAsShown?.why;
  return [
    `*${undoWords(request)}.*${why ? ` ${quotedWithin(why, 300)}` : ""}`,
    quotedWithin(request.headline, 260),
    `Fingerprint: ${request.fingerprint}`,
    "It is not approved yet. Tap Confirm to let it run.",
  ].join("\n\n");
}
