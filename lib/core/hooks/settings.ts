import { canonicalJson } from "../json/canonical";
import { isRefusal, Refusal } from "../refusal";
import { maskAs } from "../text/mask";
import type { HookAgent } from "./agents";
import { type Entries, fieldOf, isOurs, listAt } from "./entries";
import { addToJson, readJson, removeFromJson } from "./json-settings";
import { addToToml, readToml, removeFromToml, trustHash, trustKey } from "./toml-settings";

/** An agent's settings file, as text. */
export class HookSettings {
  private readonly values: unknown;
  private readonly isToml: boolean;

  /** `files` is its path, and its real path if that differs. */
  constructor(
    private readonly agent: HookAgent,
    private readonly files: string[],
    readonly text: string,
  ) {
    this.isToml = agent.settingsFile.endsWith(".toml");
    this.values = this.naming(() => (this.isToml ? readToml(text) : readJson(text)));
  }

  /** The text itself when it already has these hooks. */
  with(entries: Entries): string {
    if (this.has(entries)) return this.text;
    const text = this.without();
    return this.naming(() => (this.isToml ? addToToml(text, entries, this.files) : addToJson(text, entries)));
  }

  without(): string {
    return this.naming(() =>
      this.isToml ? removeFromToml(this.text, this.files) : removeFromJson(this.text),
    );
  }

  /** Whether each is there once, for every tool, and for Codex also trusted. */
  has(entries: Entries): boolean {
    return Object.entries(entries).every(([event, handler]) => {
      const groups = listAt(this.values, "hooks", event);
      const ours = groups.filter((group) => listAt(group, "hooks").some(isOurs));
      if (canonicalJson(ours) !== canonicalJson([{ hooks: [handler] }])) return false;
      const isTrusted = (file: string): boolean => {
        const state = fieldOf(this.values, "hooks", "state", trustKey(file, event, groups.indexOf(ours[0])));
        return (
          fieldOf(state, "trusted_hash") === trustHash(event, handler) && fieldOf(state, "enabled") !== false
        );
      };
      return !this.isToml || this.files.every(isTrusted);
    });
  }

  /** Why the agent would run none of the hooks in this file. */
  whyOff(): string | undefined {
    const is = (value: boolean, ...path: string[]): string | undefined =>
      fieldOf(this.values, ...path) === value ? `${path.join(".")} is ${value}` : undefined;
    if (this.agent.id === "codex")
      return is(false, "features", "hooks") ?? is(false, "features", "codex_hooks");
    if (this.agent.id === "claude-code") return is(true, "disableAllHooks") ?? this.whyUnread();
    const isListed = listAt(this.values, "hooksConfig", "disabled").includes("countersign");
    return (
      is(false, "hooksConfig", "enabled") ?? (isListed ? "hooksConfig.disabled names countersign" : undefined)
    );
  }

  /** The programs of the other hooks that see a call first, and so can change it. Arguments may hold a secret. */
  otherHooks(): string[] {
    const names = Object.entries(this.agent.events)
      .flatMap(([event, moment]) => (moment === "before" ? listAt(this.values, "hooks", event) : []))
      .flatMap((group) => listAt(group, "hooks"))
      .filter((handler) => !isOurs(handler))
      .map((handler) => maskAs(String(fieldOf(handler, "command") ?? fieldOf(handler, "type")), "script"))
      .map((command) => `hook ${/[\p{L}\p{N}\p{P}\p{S}]{1,100}/u.exec(command)?.[0] ?? "with no command"}`);
    return [...new Set(names)].slice(0, 100);
  }

  private whyUnread(): string | undefined {
    try {
      JSON.parse(this.text.replace(/^\uFEFF/, "").trim() || "{}");
      return undefined;
    } catch {
      return "the file has comments or trailing commas";
    }
  }

  private naming<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      const refusal =
        error instanceof RangeError ? new Refusal("invalid", "It is nested too deeply.") : error;
      if (!isRefusal(refusal)) throw error;
      throw new Refusal(refusal.code, `${this.files[0]} was left as it is. ${refusal.message}`);
    }
  }
}
