import { isRecord } from "../../json/values";
import { startsWithCommand } from "../../text/secrets/values";
import { capitalised, wordSet, wordsOf } from "../../text/words";
import { isLoopback } from "../commands/hosts";
import type { ToolArgs } from "../types";
import { hostOf, leakHits, parseAddress } from "./addresses";
import { about, firstOf, optionalText, parsedOrUndefined, textLeaves } from "./arguments";
import { controlHits } from "./controls";
import { targetHits } from "./files";
import {
  changing,
  type Reach,
  reading,
  type ToolCall,
  type ToolHit,
  type ToolJudgement,
  UNKNOWN_TOOL_RULE,
} from "./judgement";
import { running } from "./scripts";

const BROWSERS = wordSet("browser playwright puppeteer");

type Kind = "navigate" | "look" | "act" | "upload" | "script" | "vault";

/** What follows "browser" in a tool's name, for Hermes's own tools and the common MCP servers. */
const KINDS = new Map<string, Kind>(
  Object.entries({
    navigate: "navigate goto open",
    look: `back forward navigate_back navigate_forward go_back go_forward snapshot get_images vision scroll screenshot
      take_screenshot wait wait_for hover resize close console_messages network_requests get_visible_text get_visible_html
      vault_list vault_unlock`,
    act: "click double_click type fill fill_form press press_key dialog handle_dialog select select_option drag check submit vault_save_login",
    upload: "upload file_upload upload_file",
    script: "console evaluate exec cdp run_code",
    vault: "vault_fill vault_enter_code",
  }).flatMap(([kind, names]) => [...wordSet(names)].map((name) => [name, kind as Kind] as const)),
);

function stepOf(tool: string): string | undefined {
  if (!/browser|playwright|puppeteer/i.test(tool)) return undefined;
  const words = wordsOf(tool);
  const at = words.findLastIndex((word) => BROWSERS.has(word));
  // `clear_browser_cache` is about a browser, and does not drive one.
  const step = words.slice(at + 1).join("_");
  return at === 0 || (at > 0 && (words[0] === "mcp" || KINDS.has(step))) ? step : undefined;
}

export function isBrowserTool(tool: string): boolean {
  return stepOf(tool) !== undefined;
}

function originOf(address: unknown): string | undefined {
  const url = typeof address === "string" && address.trim() !== "" ? parseAddress(address) : undefined;
  return url && url.protocol !== "javascript:" ? `${url.protocol}//${url.hostname}` : undefined;
}

/** The scheme and host that the browser is on after this call, or nothing if the call does not say. */
export function pageAfter(tool: string, args: ToolArgs, result?: unknown): string | undefined {
  const step = stepOf(tool);
  if (step === undefined) return undefined;
  const kind = KINDS.get(step);
  const answer = typeof result === "string" ? (parsedOrUndefined(result) ?? result) : result;
  const fields = isRecord(answer) ? answer : { result: answer };
  // A script chooses its own result, and so could name any page.
  if (kind === "script")
    return step === "cdp" && isRecord(args.params) ? originOf(args.params.url) : undefined;

  const listed =
    typeof fields.result === "string" ? /^- Page URL: (\S+)/m.exec(fields.result)?.[1] : undefined;
  const reported = originOf(fields.url ?? fields.final_url ?? fields.current_url ?? listed);
  if (reported) return reported;
  return kind === "navigate" && fields.success !== false && !fields.error ? originOf(args.url) : undefined;
}

const TYPED_NAMES = wordSet("text value values input keys prompt_text promptText");

/** Typed text has no name or form to tell a password by, so all of it is masked, unless it is plainly a command. */
export function isTyped(name: string, value: string): boolean {
  return TYPED_NAMES.has(name) && value !== "" && !startsWithCommand(value);
}

function onPage({ page }: ToolCall, how: string): Reach[] {
  const host = page === undefined ? undefined : hostOf(page);
  return host ? [{ host, sends: true, how }] : [];
}

function headlineOn(call: ToolCall, lead: (shown: ToolArgs) => string): ToolJudgement["headline"] {
  return (shown) => `${lead(shown)} on ${onPage(call, "")[0]?.host ?? "the open page"}`;
}

/** A page of this machine is the application that is being built. */
function clickHits(call: ToolCall, step: string): ToolHit[] {
  if (!step.endsWith("click") || isLoopback(onPage(call, "")[0]?.host ?? "")) return [];
  return controlHits(firstOf(call.args, "element", "text", "name", "label", "selector"));
}

function judgeAct(call: ToolCall, step: string): ToolJudgement {
  const verb = /^(?:type|fill)/.test(step)
    ? "Type into"
    : step.endsWith("dialog")
      ? "Answer a dialog"
      : step === "vault_save_login"
        ? "Ask the user for a login"
        : capitalised(step.split("_")[0] ?? "");
  return {
    ...changing(
      headlineOn(call, (shown) => about(verb, firstOf(shown, "element", "key", "ref", "selector"))),
      clickHits(call, step),
    ),
    baseScore: 3,
    reaches: onPage(call, "It acts on a page of"),
    masking: step.startsWith("select") ? undefined : { isTyped },
  };
}

function judgeUpload(call: ToolCall): ToolJudgement {
  const files = textLeaves(call.args).filter(({ name }) => /path|file/i.test(name));
  const reason = "It uploads a local file to a web page.";
  const hits = [
    {
      rule: "browser_upload",
      reason,
      score: 6,
      argument: files[0]?.argument,
      irreversible: "An upload cannot be taken back.",
    },
    ...targetHits(
      files.map(({ argument, value }) => ({ path: value, access: "read", argument })),
      call.place,
    ),
  ];
  const headline = headlineOn(
    call,
    (shown) => `Upload ${firstOf(shown, files[0]?.argument ?? "") || "a file"}`,
  );
  return { ...changing(headline, hits), reaches: onPage(call, "It uploads to a page of") };
}

function judgeVault(call: ToolCall, step: string): ToolJudgement {
  const what = step === "vault_fill" ? "a saved password, card or address" : "a one-time sign-in code";
  const hit = {
    rule: "saved_credentials",
    reason: `It enters ${what}, after which the agent can act as the user on that site.`,
    score: 6,
    irreversible: "What a page was given cannot be taken back.",
  };
  return {
    ...changing(
      headlineOn(call, () => `Enter ${what}`),
      [hit],
    ),
    reaches: onPage(call, "It signs in on a page of"),
  };
}

const REACHES_OUT =
  /\b(?:fetch|XMLHttpRequest|WebSocket|sendBeacon|import|eval|Function|cookies?|\w{0,10}Storage|indexedDB|location|src|\w{0,10}[sS]ubmit)\b|\]\s*\(/;

function judgePageScript(call: ToolCall, step: string): ToolJudgement {
  const leaves = textLeaves(call.args);
  const named = leaves.flatMap(({ argument, value }) =>
    [...value.matchAll(/\b(?:https?|wss?):\/\/[^\s"'`<>/]{1,400}/gi)].flatMap(([address]): Reach[] => {
      const host = hostOf(address);
      return host ? [{ host, sends: true, argument, how: "Its script reaches" }] : [];
    }),
  );
  const code =
    step === "exec" && typeof call.args.code === "string" ? running(call, "code", "python") : undefined;
  const isContained =
    /^(?:console|evaluate)$/.test(step) && !leaves.some(({ value }) => REACHES_OUT.test(value));
  const reason =
    "It runs a script in the browser, which can read and use whatever the browser is signed in to.";
  const hits = [{ rule: "browser_script", reason, score: isContained ? 4 : 6 }, ...(code?.hits ?? [])];
  return {
    ...code,
    ...changing(
      headlineOn(call, () => "Run a script"),
      hits,
    ),
    reaches: [...onPage(call, "It runs a script on a page of"), ...named, ...(code?.reaches ?? [])],
  };
}

function judgeNavigate(call: ToolCall): ToolJudgement {
  const url = optionalText(call.args, "url") ?? "";
  const protocol = parseAddress(url)?.protocol;
  if (protocol === "javascript:" || protocol === "data:") return judgePageScript(call, "navigate");
  const hits = leakHits(textLeaves(call.args), call.place);
  return { ...reading((shown) => about("Open", firstOf(shown, "url")), hits), baseScore: 1 };
}

export function judgeBrowser(call: ToolCall): ToolJudgement {
  const step = stepOf(call.tool) ?? "";
  const onlyReadsLog = step === "console" && !optionalText(call.args, "expression");
  switch (onlyReadsLog ? "look" : KINDS.get(step)) {
    case "navigate":
      return judgeNavigate(call);
    case "look":
      return { ...reading(() => `Look at the browser (${step.replaceAll("_", " ")})`), baseScore: 1 };
    case "act":
      return judgeAct(call, step);
    case "upload":
      return judgeUpload(call);
    case "vault":
      return judgeVault(call, step);
    case "script":
      return judgePageScript(call, step);
    default: {
      const reason = `Neither the shipped rules nor the policy know the browser tool ${call.tool}.`;
      const headline = headlineOn(call, () => `Use ${call.tool}`);
      return { ...judgeAct(call, step), headline, hits: [{ rule: UNKNOWN_TOOL_RULE, reason, score: 5 }] };
    }
  }
}
