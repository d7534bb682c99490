import { isRecord } from "../json/values";
import { applyEdits, type Edit } from "../text/edits";
import { visibleEdits } from "../text/escape";
import { findSecrets, inOrder, MASK, maskEdits, maskText, type Secret } from "../text/mask";
import { type Copy, copyFinder, LIKENESS, likenessOf, valuesOf } from "../text/secrets/copies";
import { isSecretName } from "../text/secrets/names";
import { isPathOrAddress, isPlaceholder, startsWithCommand } from "../text/secrets/values";
import { wordSet, wordsOf } from "../text/words";
import { secretsInFile, secretsInPatch } from "./file-secrets";
import { newBudget } from "./hidden-commands";
import { holdsCredentials } from "./paths/credential-files";
import { judgeScript } from "./script";
import type { Masking } from "./tools/judgement";
import type { ToolArgs } from "./types";

export interface MaskedArguments {
  maskedArgs: ToolArgs;
  hidesText: boolean;
  /** The call names a file that holds credentials. */
  namesCredentials: boolean;
  /** Masks the call's secrets in another text. Absent when it has none that could be told from a word. */
  maskCopies?: (text: string) => string;
  /** For each top-level text, the rounds of edits that it went through. */
  rounds: Map<string, Edit[][]>;
}

/** Arguments that hold a file's text, in Hermes's tools, other agents' and the common MCP servers'. */
const FILE_TEXT = /^(?:file_?)?(?:contents?|text|data|body)$|^(?:old|new)_?(?:str|string|text|content)$/i;
const MAY_BE_RUN = /^(?:command|cmd|script|code|shell)s?$/i;
/** The last word of an argument that says what a call acts on. */
const TARGETS =
  wordSet(`id ids path file to cc bcc recipient recipients target name account customer user host url
  channel table database bucket repo branch sql query command cmd script code workdir amount price`);

/** To a wallet's tools a token is a currency, which an approver must see. */
function isCoin(name: string, value: unknown): boolean {
  return /token$/i.test(name) && typeof value === "string" && /^(?:[A-Z]{2,5}|0x[\da-fA-F]{40})$/.test(value);
}

const LONGEST_FOLLOWED = 64 * 1024;

/** A script that is being written can itself write a file of credentials. */
function inShellScript(path: string, text: string): Secret[] {
  const isFollowed =
    path.endsWith(".sh") && text.length <= LONGEST_FOLLOWED && />|\b(?:tee|sed)\b/.test(text);
  return isFollowed ? judgeScript(text, "shell", { trustedHosts: [] }).masks : [];
}

/** Where a value stands in the arguments. */
interface Position {
  name: string;
  isSecret: boolean;
  isTop: boolean;
  /** The file that the nearest `path` names. */
  file: string | undefined;
}

class Masker {
  hidesText = false;
  namesCredentials = false;
  readonly rounds = new Map<string, Edit[][]>();
  /** The secrets met so far. */
  readonly values = new Set<string>();
  private readonly budget = newBudget();

  constructor(
    private readonly masking: Masking,
    private readonly findCopies?: (text: string) => Copy[],
  ) {}

  record(record: ToolArgs, isTop: boolean, outerFile?: string): ToolArgs {
    // As in { name: "API_KEY", value: "…" }.
    const label = record.name ?? record.key ?? record.Name ?? record.Key;
    const holdsSecret = typeof label === "string" && isSecretName(label);
    const path = record.path ?? record.file_path ?? record.filePath ?? record.filename ?? record.file;
    const named =
      (isTop ? this.masking.files?.[0] : undefined) ?? (typeof path === "string" ? path : undefined);
    if (named !== undefined) this.namesCredentials ||= holdsCredentials(named);
    const names = new Set<string>();
    return Object.fromEntries(
      Object.entries(record).map(([name, value], index) => {
        const isSecret =
          (isSecretName(name) && !isCoin(name, value)) || (holdsSecret && name.toLowerCase() === "value");
        let shownName = /^[a-z_]{1,19}$/.test(name) ? name : maskText(name);
        while (names.has(shownName)) shownName += ` (${index + 1})`;
        names.add(shownName);
        return [shownName, this.value(value, { name, isSecret, isTop, file: named ?? outerFile })];
      }),
    );
  }

  private value(value: unknown, position: Position): unknown {
    const { name, isSecret, file } = position;
    if (typeof value === "string") return this.text(value, position);
    if (Array.isArray(value)) return value.map((item) => this.value(item, { ...position, isTop: false }));
    if (isRecord(value)) return this.record(value, false, file);
    if (typeof value !== "number") return value ?? null;
    const isHidden =
      this.masking.isTyped?.(name, String(value)) || (isSecret && !isPlaceholder(String(value)));
    this.hidesText ||= isHidden;
    return isHidden ? MASK : value;
  }

  private text(text: string, position: Position): string {
    const { name, isTop } = position;
    const { chosen = {} } = this.masking;
    const masks =
      (isTop && Object.hasOwn(chosen, name) ? chosen[name] : undefined) ??
      maskEdits(inOrder([...this.secretsIn(text, position), ...this.copiesIn(text, name)]));
    const masked = applyEdits(text, masks);
    const marks = visibleEdits(masked);
    this.hidesText ||= masks.length > 0;
    if (isTop) this.rounds.set(name, [masks, marks]);
    return applyEdits(masked, marks);
  }

  private secretsIn(text: string, { name, isSecret, isTop, file }: Position): Secret[] {
    const whole = [{ start: 0, end: text.length }];
    // What is typed is hidden because it may be a secret, not because it is one.
    if (this.masking.isTyped?.(name, text)) return whole;
    let secrets: Secret[];
    if (isSecret && !isPlaceholder(text) && !isPathOrAddress(text) && !startsWithCommand(text))
      secrets = whole;
    else if (name === "patch" || name === "diff")
      secrets = secretsInPatch(this.masking.files ?? [], text, this.budget);
    else if (file !== undefined && FILE_TEXT.test(name))
      secrets = [
        ...secretsInFile(file, text, { budget: this.budget }),
        ...(isTop ? inShellScript(file, text) : []),
      ];
    else secrets = findSecrets(text, MAY_BE_RUN.test(name) ? "script" : "text");
    for (const value of valuesOf(text, secrets))
      if (likenessOf(value) >= LIKENESS.name) this.values.add(value);
    return secrets;
  }

  /** What a call acts on is never hidden by giving it as a password too. A random key inside it still is. */
  private copiesIn(text: string, name: string): Secret[] {
    const copies = this.findCopies?.(text) ?? [];
    if (copies.length === 0 || !TARGETS.has(wordsOf(name.slice(-100)).at(-1) ?? "")) return copies;
    if (/(?:path|file)$/i.test(name)) return [];
    return copies.filter(({ value }) => value !== text && likenessOf(value) >= LIKENESS.id);
  }
}

/** Masks the secrets in a call's arguments, and then every other copy of them. */
export function maskArguments(args: ToolArgs, masking: Masking): MaskedArguments {
  let masker = new Masker(masking);
  let maskedArgs = masker.record(args, true);
  let maskCopies: MaskedArguments["maskCopies"];
  const values = [...masker.values, ...(masking.secrets ?? [])];
  if (values.length > 0) {
    const findCopies = copyFinder(values);
    masker = new Masker(masking, findCopies);
    maskedArgs = masker.record(args, true);
    maskCopies = (text) => applyEdits(text, maskEdits(findCopies(text)));
  }
  const { hidesText, rounds } = masker;
  const namesCredentials = masker.namesCredentials || (masking.files ?? []).some(holdsCredentials);
  return { maskedArgs, hidesText, namesCredentials, maskCopies, rounds };
}
