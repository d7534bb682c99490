import type { Additions, Entries, HookAgent } from "../../agents/agent";
import { fieldOf } from "../../json/values";
import { isRefusal, Refusal } from "../../refusal";
import { groupItems, isOurs } from "../entries";
import { JsonFile } from "./json";
import { addToToml, hasInToml, readToml, removeFromToml } from "./toml";
import { switchBack, switchOff } from "./toml-feature";

const isOurHook = ([top]: string[], value: unknown): boolean => top === "hooks" && isOurs(value);

/** An agent's settings file, as text. */
export class HookSettings {
  readonly values: unknown;
  /** Absent for TOML. */
  readonly #json?: JsonFile;

  /** `files` is its path, and its real path if that differs. */
  constructor(
    private readonly agent: HookAgent,
    private readonly files: string[],
    readonly text: string,
  ) {
    const { syntax, isOurs = isOurHook } = agent.settings;
    if (syntax !== "toml") this.#json = new JsonFile(syntax, isOurs);
    this.values = this.#naming(() => this.#json?.read(text) ?? readToml(text));
  }

  /** The text itself when it already has all this. */
  with(entries: Entries, { keepBypass = false } = {}): string {
    const { bypass } = this.agent.settings;
    return this.#naming(() => {
      const text = this.has(entries)
        ? this.text
        : (this.#json?.add(this.without(), this.#additions(entries)) ??
          addToToml(removeFromToml(this.text, this.files), entries, this.files));
      if (!bypass) return text;
      return keepBypass ? switchBack(text) : switchOff(text, bypass.feature);
    });
  }

  without(): string {
    return this.#naming(
      () => this.#json?.remove(this.text) ?? switchBack(removeFromToml(this.text, this.files)),
    );
  }

  /** Whether each is there once, for every tool, and for Codex also trusted. */
  has(entries: Entries): boolean {
    return (
      this.#json?.has(this.text, this.#additions(entries)) ?? hasInToml(this.values, entries, this.files)
    );
  }

  /** Why the agent would run none of the hooks in this file. */
  whyOff(): string | undefined {
    return this.agent.settings.whyOff(this.values, this.text);
  }

  /** How the agent can get round the hook, with this file as it is. */
  openBypass(): string | undefined {
    const { bypass } = this.agent.settings;
    if (!bypass || fieldOf(this.values, "features", bypass.feature) === false) return undefined;
    return `${this.agent.title} can ${bypass.effect}, since features.${bypass.feature} is not false.`;
  }

  #additions(entries: Entries): Additions {
    const folder = this.files[0]!.replace(/\/[^/]*$/, "");
    return this.agent.settings.additions?.(entries, folder, this.values) ?? { items: groupItems(entries) };
  }

  #naming<T>(work: () => T): T {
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
