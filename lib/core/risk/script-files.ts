// The files that a call runs: their secrets, and what may be quoted of them.
import type { Answer, Evidence, Topic } from "../evidence/topics";
import { shellShape } from "../shell";
import type { Citation, SourceFile } from "../shell/data";
import { SHELL_NAMES, shebangOf } from "../shell/files/run";
import { programName } from "../shell/step";
import { applyEdits } from "../text/edits";
import { findSecrets, inOrder, maskAs, maskEdits, type Secret } from "../text/mask";
import { copyFinder, LIKENESS, likenessOf, valuesOf } from "../text/secrets/copies";
import { excerptAt, statementEnd } from "./excerpt";
import type { Judgement, Range } from "./judgement";
import { MaskTrials } from "./mask-trials";
import { among, candidatesIn, type ScriptDialect } from "./script-secrets";
import { CODE_FILE } from "./tools/files";
import type { Excerpt } from "./types";

/** Of the steps with their variables filled in, this much is searched for secrets. */
const LONGEST_EXPANDED = 64 * 1024;

/** Notes the files that are read, and can answer with another text in a file's place. */
export class NotingEvidence implements Evidence {
  /** By their text. */
  readonly files = new Map<string, SourceFile>();
  standIns: Map<string, string> | undefined;

  constructor(private readonly evidence: Evidence) {}

  get workspace(): string | undefined {
    return this.evidence.workspace;
  }

  ask<T extends Topic>(topic: T, about: string): Answer<T> | undefined {
    const answer = this.evidence.ask(topic, about);
    const file = topic === "file" && answer && "known" in answer && (answer as Answer<"file">);
    const known = file && "known" in file ? file.known : undefined;
    if (!known || !("text" in known) || !known.text) return answer;
    const { text } = known;
    if (this.standIns) return { known: { ...known, text: this.standIns.get(text) ?? text } } as Answer<T>;
    // A secrets file comes without its values.
    if (known.is !== "text" || known.reduced !== "secrets") this.files.set(text, { path: about, text });
    return answer;
  }
}

function dialectOf({ path, text }: SourceFile): ScriptDialect {
  const interpreter = text.startsWith("#!") ? programName(shebangOf(text)[0]!) : "";
  if (/\.(?:ba|z|k)?sh$/.test(path) || SHELL_NAMES.split(" ").includes(interpreter)) return "shell";
  return CODE_FILE.test(path) || /^(?:python|node|tsx|deno|bun|uv|ruby|perl|php)$/.test(interpreter)
    ? "code"
    : "script";
}

/** The judgement with its ranges in this file, as if the file were the command. */
function seenFrom(text: string, dialect: ScriptDialect, judgement: Judgement): Judgement {
  const here = (range: Range | undefined): Range | undefined =>
    range?.[2]?.file.text === text ? [range[2].offset, statementEnd(text, range[2].offset)] : undefined;
  const { parts, riskyActs, credentials } = judgement;
  const all: Range = [0, text.length];
  const edits = credentials.edits.map(here).filter((range) => range !== undefined);
  return {
    ...judgement,
    parts: edits.length > 0 ? parts.map((part) => ({ ...part, range: here(part.range) })) : [],
    riskyActs: riskyActs.map((act) => ({ ...act, range: here(act.range) ?? [0, 0] })),
    credentials: {
      mayPrint: () => credentials.mayPrint(),
      // What is written may be spelled out far from the step that writes it.
      edits: dialect === "code" && edits.length > 0 ? [all] : edits,
      written: credentials.written.map((write) => ({ ...write, range: all })),
    },
  };
}

/** Secrets that show only once variables are filled in, as when one file sets what another gives as a password. */
function expandedSecrets({ parts }: Judgement): string[] {
  const steps = [...new Set(parts.flatMap(({ text, range }) => (range?.[2] ? text : [])))];
  const text = steps.join("\n").slice(0, LONGEST_EXPANDED);
  return valuesOf(text, findSecrets(text, "script")).filter((value) => likenessOf(value) >= LIKENESS.name);
}

/** The values that a risky step is given other than as a credential, unless they are random. */
function targetsAmong(values: string[], { riskyActs }: Judgement): Set<string> {
  const steps = new Set(
    riskyActs.flatMap(({ step, said }) => [said, step?.words.map(({ text }) => text).join(" ") ?? ""]),
  );
  return among(
    values.filter((value) => likenessOf(value) < LIKENESS.id),
    [maskAs([...steps].join("\n").slice(0, LONGEST_EXPANDED), "script")],
  );
}

/** One of the files, which are laid end to end so that one trial tries the masks of all. */
class Page {
  readonly dialect: ScriptDialect;
  readonly text: string;
  private shape: string | undefined;

  constructor(
    file: SourceFile,
    private readonly start: number,
  ) {
    [this.text, this.dialect] = [file.text, dialectOf(file)];
  }

  placed(secrets: Secret[]): Secret[] {
    return secrets.map(({ start, end }) => ({ start: start + this.start, end: end + this.start }));
  }

  own(secrets: Secret[]): Secret[] {
    return secrets
      .map(({ start, end }) => ({ start: start - this.start, end: end - this.start }))
      .filter(({ start }) => start >= 0 && start < this.text.length);
  }

  hide(secrets: Secret[]): string {
    return applyEdits(this.text, maskEdits(this.own(secrets)));
  }

  keepsShape(secrets: Secret[]): boolean {
    const masked = this.dialect === "shell" ? this.hide(secrets) : this.text;
    return masked === this.text || shellShape(masked) === (this.shape ??= shellShape(this.text));
  }
}

interface Choice {
  trials: MaskTrials;
  /** With the masks that were not tried, and those of values that are no word, whatever they change. */
  generous: Secret[];
}

/** Finding the secrets is one pass over each file. Choosing masks judges again, so it waits until a file is quoted. */
export class ScriptFiles {
  /** Every secret that was recognised in them. */
  readonly values: string[];
  private readonly pages = new Map<string, Page>();
  private length = 0;
  private choice: Choice | undefined;

  /** `told` is the judgement of the masked command, and `judgeAgain` makes it anew. */
  constructor(
    private readonly evidence: NotingEvidence,
    private readonly real: Judgement,
    private readonly command: { values: string[]; told: Judgement; judgeAgain(): Judgement },
  ) {
    for (const file of evidence.files.values()) this.add(file);
    // An earlier step may have edited one.
    for (const { range } of [...real.hits, ...real.parts]) if (range?.[2]) this.add(range[2].file);
    this.values = [...this.pages.values()].flatMap(
      ({ text, dialect }) => candidatesIn(text, dialect, seenFrom(text, dialect, real)).values,
    );
  }

  private add(file: SourceFile): void {
    if (file.reduced === "secrets" || this.pages.has(file.text)) return;
    this.pages.set(file.text, new Page(file, this.length));
    this.length += file.text.length + 1;
  }

  /** The judgement to take words from. */
  told(): Judgement {
    const { told } = this.command;
    if (this.values.length === 0) return told;
    const { headline, hits, changedPaths, effects, programs } = told;
    const words = [headline, ...hits.map(({ reason }) => reason), ...changedPaths, ...effects, ...programs];
    const quotesOne = copyFinder(this.values)(words.join("\n")).length > 0;
    return quotesOne || hits.some(({ range }) => range?.[2]) ? this.choose().trials.masked : told;
  }

  /** Nothing where masking would hide the lines' structure. */
  quote(cited: Citation): Excerpt | undefined {
    const page = this.pages.get(cited.file.text);
    if (!page) return cited.file.reduced === "secrets" ? excerptAt(cited, []) : undefined;
    const { trials, generous } = this.choose();
    if (page.keepsShape(generous)) return excerptAt(cited, page.own(generous));
    return page.own(trials.unchecked).length > 0 ? undefined : excerptAt(cited, page.own(trials.kept));
  }

  private choose(): Choice {
    if (this.choice) return this.choice;
    const { evidence, real, command, length } = this;
    const pages = [...this.pages.values()];
    const known = [...new Set([...this.values, ...command.values, ...expandedSecrets(real)])];
    const targets = targetsAmong(known, real);
    let [certain, likely, unlikeWords]: [Secret[], Secret[], Secret[]] = [[], [], []];
    for (const page of known.length > 0 ? pages : []) {
      const { text, dialect } = page;
      const found = candidatesIn(text, dialect, seenFrom(text, dialect, real), known);
      const valueOf = ({ start, end }: Secret): string => text.slice(start, end);
      const maskable = found.likely.filter((secret) => !targets.has(valueOf(secret)));
      certain = certain.concat(page.placed(found.certain));
      likely = likely.concat(page.placed(maskable));
      unlikeWords = unlikeWords.concat(
        page.placed(maskable.filter((secret) => likenessOf(valueOf(secret)) >= LIKENESS.name)),
      );
    }
    const judge = (hidden: Secret[]): Judgement => {
      evidence.standIns = new Map(pages.map((page) => [page.text, page.hide(hidden)]));
      return command.judgeAgain();
    };
    const keepsShape = (hidden: Secret[]): boolean => pages.every((page) => page.keepsShape(hidden));
    const trials = new MaskTrials({ length, keepsShape, judge }, command.told, { certain, likely });
    const generous = inOrder([...trials.kept, ...trials.unchecked, ...certain, ...unlikeWords]);
    return (this.choice = { trials, generous });
  }
}
