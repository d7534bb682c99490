// Which of a profile's credentials its model needs.
import { isSettings, settingAt, type Settings } from "../hermes/config";
import { wordSet } from "../text/words";

/** Most providers' variables start with the first word of their name. These are the others. */
const PREFIXES = new Map([
  ["auto", ["OPENROUTER", "OPENAI", "ANTHROPIC"]],
  ["custom", ["CUSTOM", "OPENAI"]],
  ["ai", ["AI_GATEWAY"]],
  ["alibaba", ["ALIBABA", "DASHSCOPE"]],
  ["anthropic", ["ANTHROPIC", "CLAUDE_CODE"]],
  ["arcee", ["ARCEE", "ARCEEAI"]],
  ["gemini", ["GEMINI", "GOOGLE"]],
  ["huggingface", ["HF"]],
  ["lmstudio", ["LM"]],
  ["zai", ["ZAI", "Z_AI", "GLM"]],
]);
const AWS = wordSet("AWS_REGION AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN");
/** The agent may be able to edit its config, which must not fetch our token or steer Hermes out of the canary. */
const NEVER = /^(?:COUNTERSIGN_|HERMES_|TERMINAL_|NEXTAUTH_|PYTHON|DATABASE_URL$|HOME$|PATH$)/;

export function providerName(name: unknown): string {
  const text = typeof name === "string" ? name : "";
  return text.trim().toLowerCase().replace(/\s+/g, "-");
}

/** Of the main model and the subagents'. */
export function providersOf(settings: Settings): string[] {
  const [main, delegated] = ["model", "delegation"].map((key) =>
    providerName(settingAt(settings, [key, "provider"])),
  );
  return [main || "auto", ...(delegated ? [delegated] : [])];
}

/** `settings` are the canary's own, so a variable that only a channel or an MCP server names is left out. */
export function modelVariables(settings: Settings, available: NodeJS.Dict<string>): Record<string, string> {
  const { model, delegation, providers, custom_providers } = settings;
  const mentions = JSON.stringify([model, delegation, providers, custom_providers]).matchAll(
    /\$\{(?:env:)?(\w+)\}|key_env":"(\w+)"/g,
  );
  const named = new Set([...mentions].map(([, braced, plain]) => braced ?? plain));
  const words = providersOf(settings).map((provider) => provider.split(/[-:]/)[0]!);
  const prefixes = words.flatMap((word) => PREFIXES.get(word) ?? word.toUpperCase());
  const isNeeded = (name: string): boolean =>
    named.has(name) ||
    (words.includes("bedrock") && AWS.has(name)) ||
    (/_(?:API_KEY|BASE_URL|TOKEN)$/.test(name) && prefixes.some((prefix) => name.startsWith(`${prefix}_`)));
  return Object.fromEntries(
    Object.entries(available).flatMap(([name, value]) =>
      value && isNeeded(name) && !NEVER.test(name) ? [[name, value]] : [],
    ),
  );
}

/**
 * The model's entries of auth.json. A refresh token is withheld, since many can be used only once: a canary that
 * refreshed a sign-in would sign the real profile out.
 */
export function modelSignIns(settings: Settings, store: unknown): string {
  const active = providerName(settingAt(store, ["active_provider"]));
  const used = providersOf(settings).map((provider) => (provider === "auto" ? active : provider));
  const entriesOf = (key: string): Settings => {
    const entries = settingAt(store, [key]);
    const kept = Object.entries(isSettings(entries) ? entries : {});
    return Object.fromEntries(kept.filter(([name]) => used.includes(name)));
  };
  const kept = {
    version: settingAt(store, ["version"]),
    active_provider: used.includes(active) ? active : undefined,
    providers: entriesOf("providers"),
    credential_pool: entriesOf("credential_pool"),
  };
  return JSON.stringify(kept, (key, value: unknown) =>
    /refresh_?token/i.test(key) && value ? "none" : value,
  );
}

function credentialsIn(value: unknown, name = ""): string[] {
  if (typeof value === "string")
    return /(?:key|token|secret|password|authorization)$/i.test(name) ? [value.split(" ").at(-1)!] : [];
  return Object.entries(value ?? {}).flatMap(([key, each]) => credentialsIn(each, key));
}

/** Every credential that a canary is given, longest first so that none is masked only in part. */
export function secretsIn(variables: Record<string, string>, files: unknown[]): string[] {
  const keys = Object.entries(variables).flatMap(([name, value]) => (/URL$|REGION$/.test(name) ? [] : value));
  return [...keys, ...credentialsIn(files)]
    .filter(({ length }) => length >= 8)
    .sort((a, b) => b.length - a.length);
}
