import { LIMITS } from "../../limits";
import { Refusal } from "../../refusal";
import { MASK } from "../../text/mask";
import { resolvePath } from "../paths";
import { judgeScript, type Language } from "../script";
import { HOLD_SCORE, type Interpreter } from "../types";
import { about, actionOf, brief, firstOf, optionalText, requiredText } from "./arguments";
import {
  changing,
  reading,
  type ToolCall,
  type ToolHit,
  type ToolJudgement,
  unknownAction,
} from "./judgement";

/** Throws a Refusal that names the limit. */
function refuseLongScript(text: string): void {
  if (text.length * 3 <= LIMITS.commandBytes || Buffer.byteLength(text) <= LIMITS.commandBytes) return;
  throw new Refusal("too_large", "The command is longer than the limit of 1 MiB.");
}

/** Judges an argument as a command or a program. */
export function running(
  { args, place }: ToolCall,
  argument: string,
  language: Language,
  interpreter?: Interpreter,
): ToolJudgement {
  const text = requiredText(args, argument);
  refuseLongScript(text);
  const script = judgeScript(text, language, place, interpreter);
  const { hits, readOnly, headline, changedPaths, contacts } = script.judgement;
  return {
    baseScore: readOnly ? 0 : 2,
    hits: hits.map((hit) => ({ ...hit, argument })),
    readOnly,
    headline: () => headline,
    changedPaths,
    reaches: contacts.map((contact) => ({ ...contact, argument })),
    script: Object.assign(script, { argument }),
    masking: { chosen: { [argument]: script.masks }, secrets: script.secrets },
  };
}

export function judgeTerminal(call: ToolCall): ToolJudgement {
  const workdir = optionalText(call.args, "workdir");
  const inFolder = workdir
    ? { ...call, place: { ...call.place, cwd: resolvePath(workdir, call.place) } }
    : call;
  const judged = running(inFolder, "command", "shell");
  const { headline } = judged;
  // The display is the command alone, so the headline is where the folder shows, ahead of anything that may be cut.
  if (workdir) judged.headline = (shown) => `In ${brief(shown.workdir)}: ${headline(shown)}`;
  judged.masking!.only = "command";
  judged.reviewable = true;
  return judged;
}

/** A caller that does not describe its interpreter may still have one that keeps variables. */
const UNDESCRIBED: Interpreter = { earlier: [], gatesToolCalls: false };

export function judgeExecuteCode(call: ToolCall): ToolJudgement {
  const judged = running(call, "code", "python", call.interpreter ?? UNDESCRIBED);
  return { ...judged, masking: { ...judged.masking, only: "code" }, reviewable: true };
}

/** One word that mixes letters with digits or signs is more likely an answer to a password prompt than a command. */
const LIKE_A_PASSWORD =
  /^(?=.*[A-Za-z])(?=.*(?:\d.*[A-Z!@#%^*-]|[A-Z!@#%^*-].*\d|\d\d))[\w!@#%^*+=-]{8,128}(?=\r?\n?$)/;

/** The process may be a prompt or another language's console, so text that is not shell is doubtful, not forbidden. */
export function asTypedInput(hit: ToolHit): ToolHit {
  if (hit.rule !== "unparseable") return hit;
  const reason = "The input does not read as shell, so what it would do is not known.";
  return { ...hit, reason, score: HOLD_SCORE, floor: false };
}

function judgeInput(call: ToolCall): ToolJudgement {
  const { data } = call.args;
  const text = typeof data === "number" ? String(data) : (optionalText(call.args, "data") ?? "");
  // A terminal takes a carriage return as Enter. The length stays, and with it every offset.
  const judged = running({ ...call, args: { data: text.replaceAll("\r", "\n") } }, "data", "shell");
  const hits = judged.hits.map(asTypedInput);
  const password = text.length < 200 && hits.length === 0 ? LIKE_A_PASSWORD.exec(text)?.[0] : undefined;
  const typing = changing((shown) => about("Type into a running process", brief(shown.data), ": "), hits);
  if (!password) return { ...judged, ...typing };
  const masking = { chosen: { data: [{ start: 0, end: password.length, text: MASK }] } };
  const script = judged.script && {
    ...judged.script,
    judgement: { ...judged.script.judgement, effects: [] },
  };
  return { ...typing, script, masking };
}

export function judgeProcess(call: ToolCall): ToolJudgement {
  const action = actionOf(call.args);
  const named = (lead: string) => (shown: Record<string, unknown>) =>
    about(lead, firstOf(shown, "session_id"));
  if (action === "write" || action === "submit") return judgeInput(call);
  if (action === "list") return reading(() => "List background processes");
  if (/^(?:poll|log|wait)$/.test(action)) return reading(named("Check on background process"));
  if (action === "kill") return changing(named("Stop its own background process"));
  if (action === "close") return changing(named("Close the input of background process"));
  return changing(named("Act on background process"), [unknownAction(call.tool)]);
}
