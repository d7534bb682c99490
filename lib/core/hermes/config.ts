import type { Document } from "yaml";
import { messageOf } from "../errors";
import { Refusal } from "../refusal";
import { parseAsPython } from "./config-dialect";

export type ConfigPath = readonly string[];
export type Settings = Record<string, unknown>;

/** Hermes's config.yaml, with every node's place in `text`. */
export interface HermesConfig {
  /** Offsets are those of the file after any BOM. A lone CR reads as LF. */
  text: string;
  document: Document.Parsed;
  settings: Settings;
}

export function isSettings(value: unknown): value is Settings {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

export function settingAt(settings: unknown, path: ConfigPath): unknown {
  return path.reduce(
    (value, key) => (isSettings(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    settings,
  );
}

/** Empty for a list or a mapping, on which `String` throws if there is a key named toString. */
export function scalarText(value: unknown): string {
  return typeof value === "object" && value !== null ? "" : String(value);
}

export function listAt(settings: Settings, path: ConfigPath): unknown[] {
  const value = settingAt(settings, path);
  return Array.isArray(value) ? value : [];
}

export function configRefusal(text: string, offset: number, problem: string): Refusal {
  const line = text.slice(0, offset).split("\n").length;
  return new Refusal("invalid", `config.yaml, line ${line}: ${problem}`, { line });
}

/** Reads as Hermes does: YAML 1.1, so a bare `off` is false, and the last of two equal keys counts. */
export function parseConfig(source: string): HermesConfig {
  const text = source.replace(/^\uFEFF/, "").replace(/\r(?!\n)/g, "\n");
  const document = parseAsPython(text);
  if ("problem" in document) throw configRefusal(text, document.offset, document.problem);
  const settings = valuesOf(document) ?? {};
  if (!isSettings(settings)) {
    throw configRefusal(text, document.contents?.range[0] ?? 0, "the file must be a mapping of settings.");
  }
  return { text, document, settings };
}

function valuesOf(document: Document.Parsed): unknown {
  try {
    return document.toJS();
  } catch (error) {
    const cause = messageOf(error);
    throw new Refusal("invalid", `config.yaml cannot be read: ${cause}.`);
  }
}
