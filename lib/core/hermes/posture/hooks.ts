import { sha256 } from "../../sha256";
import { wholeNumber } from "./coerce";
import { isSettings, listAt, settingAt, type Settings } from "../config";
import type { HostFacts } from "./facts";
import type { NodePath } from "./nodes";
import { shown } from "./shown";

export const BLOCKING_EVENT = "pre_tool_call";
const NOT_EVENTS = ["outbound", "output_spill"];

export interface ShellHook {
  id: string;
  path: NodePath;
  event: string;
  command: string;
  /** Such as "pre_tool_call hook guard.sh". It leaves out the arguments, which may hold a secret. */
  name: string;
  matcher: string | undefined;
  /** As asked for, before Hermes caps it. */
  timeout: number;
  failsClosed: boolean;
}

export const SCRIPT_NAME = /\.(?:sh|bash|zsh|fish|pyw?|rb|pl|lua|[mc]?js|ts)$/i;

function programOf(command: string): string {
  const words = command.split(/[\s'"]+/).filter((word) => word && !word.includes("="));
  return words.find((word) => SCRIPT_NAME.test(word) && !word.includes("://")) ?? words[0] ?? "";
}

export function shellHooks(settings: Settings): ShellHook[] {
  const events = Object.keys(isSettings(settings.hooks) ? settings.hooks : {});
  return events
    .filter((event) => !NOT_EVENTS.includes(event))
    .flatMap((event) =>
      listAt(settings, ["hooks", event]).flatMap((hook, index) => {
        if (!isSettings(hook) || typeof hook.command !== "string" || !hook.command.trim()) return [];
        const command = hook.command.trim();
        const timeout = wholeNumber(hook.timeout, 60);
        return {
          id: sha256(`${event}\0${command}`),
          path: ["hooks", event, index],
          event,
          command,
          name: shown(`${event} hook ${programOf(command)}`),
          matcher: typeof hook.matcher === "string" ? hook.matcher : undefined,
          timeout: timeout < 1 ? 60 : timeout,
          failsClosed: ("fail_closed" in hook ? hook.fail_closed : hook.failClosed) === true,
        };
      }),
    );
}

export interface Webhook {
  path: NodePath;
  url: string;
  /** The host alone: a webhook's path is often its secret. */
  name: string;
  variable: string | undefined;
  hasInlineSecret: boolean;
}

export function webhooks(settings: Settings): Webhook[] {
  return listAt(settings, ["hooks", "outbound"]).flatMap((hook, index) => {
    const [url, variable, secret] = ["url", "secret_env", "secret"].map((key) => {
      const value = settingAt(hook, [key]);
      return (typeof value === "string" && value.trim()) || undefined;
    });
    if (!url) return [];
    const name = URL.canParse(url) ? `webhook to ${shown(new URL(url).host)}` : `webhook ${index + 1}`;
    return { path: ["hooks", "outbound", index], url, name, variable, hasInlineSecret: secret !== undefined };
  });
}

/** A named variable that is empty sends unsigned, even beside an inline secret. */
export function isUnsigned({ variable, hasInlineSecret }: Webhook, facts: HostFacts): boolean {
  return variable ? facts.signingVariables?.includes(variable) === false : !hasInlineSecret;
}
