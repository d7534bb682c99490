import { type Arg, baseName, concat, type Data, joinPath, NOTHING, partsOf, setOf, UNKNOWN } from "../data";
import type { Machine } from "../machine";
import { grammar, Options } from "../options";
import type { Site, Step } from "../step";
import { applySed, SED } from "./sed";

const MOST_COPIES = 64;
const COPY = grammar("-t --target-directory -m --mode -o --owner -g --group -S --suffix");
const COPIES = setOf("cp mv ln install");
const REMOVES = setOf("rm rmdir unlink mv rimraf trash");
const CHANGES_NOTHING =
  setOf(`[ test true false : echo printf cd pushd popd pwd set shopt export local declare readonly unset shift read
  getopts exit return break continue source . dirname basename realpath readlink command which type hash cat grep
  head tail cut tr wc ls date uname id whoami tput sleep chmod trap`);

/** Stands for a file that is read only if something runs it. */
export const unreadFile = (path: string): Data => ({
  value: UNKNOWN,
  origin: 0,
  file: true,
  unread: (read) => read(path),
});

/** Several pieces as one text. It still counts as the first piece's file, unless another is a file too. */
export function joined(parts: Data[]): Data {
  if (parts.length <= 1) return parts[0] ?? NOTHING;
  const whole = parts.reduce(concat);
  const [{ source, range }, ...rest] = parts as [Data, ...Data[]];
  const isOneFile = source && rest.every((part) => !part.source);
  return { ...whole, range, source: isOneFile ? { ...source, text: whole.value } : undefined };
}

/** The agent's disk as the steps so far have left it. */
export class Disk {
  /** An earlier step may have made a file that is not there now. */
  mayHaveGained = false;
  mayHaveLost = false;
  readonly copies: { from: string; to: string; isSure: boolean }[] = [];

  constructor(private readonly machine: Machine) {}

  /** Takes in what a step that runs no other does to files. */
  note({ program, args, cwd, frame }: Step): void {
    if (CHANGES_NOTHING.has(program) || frame.remote) return;
    this.mayHaveGained = true;
    this.machine.unforeseen.note(program);
    this.mayHaveLost ||= REMOVES.has(program);
    if (program === "sed") return this.noteEdit(new Options(args, SED), cwd);
    if (!COPIES.has(program)) return;
    const options = new Options(args, COPY);
    const folder = options.value("-t", "--target-directory");
    const target = folder ?? options.operands.at(-1);
    if (!target) return;
    const to = joinPath(cwd, target.value);
    const isSure = !frame.conditional && !options.has("-n", "--no-clobber");
    const base = program === "ln" && options.has("-s") && !options.has("-r") ? joinPath(to, "..") : cwd;
    for (const source of folder ? options.operands : options.operands.slice(0, -1)) {
      if (this.copies.push({ from: joinPath(base, source.value), to, isSure }) > MOST_COPIES)
        this.copies.shift();
      if (isSure && !this.machine.recall(source)) this.machine.files.delete(to);
    }
  }

  private noteEdit(options: Options, cwd: string): void {
    if (!options.has("-i", "-I", "--in-place")) return;
    // BSD's `-i ''` leaves an empty operand.
    const operands = options.operands.filter(({ value }) => value !== "");
    const given = options.values("-e", "--expression");
    const script = (given.length > 0 ? given : operands.splice(0, 1)).map(({ value }) => value).join("\n");
    for (const file of operands) {
      const path = joinPath(cwd, file.value);
      const before = this.machine.files.get(path) ?? unreadFile(path);
      const unread: Data["unread"] = (read) =>
        partsOf(before, read)?.map((part) => applySed(this.machine, part, script, options));
      this.machine.files.set(path, { ...before, unread });
    }
  }

  /** A file's contents, as far as the command itself has shown them. The rest stays unread. */
  contents(file: Arg, site: Site): Data | undefined {
    const path = joinPath(site.cwd, file.value);
    return (
      this.machine.recall(file) ??
      (site.frame.remote ? undefined : (this.machine.files.get(path) ?? unreadFile(path)))
    );
  }

  /** The texts that `data` is made of, with its files read. None if they do not exist; nothing if they cannot be seen. */
  open(data: Data, site: Site): Data[] | undefined {
    return (
      partsOf(data, (path) => this.read(path, site, this.copies.length)) ?? (data.file ? undefined : [data])
    );
  }

  /** As `open`, for a stream: a file that an earlier step may still make cannot be seen. */
  openStream(data: Data, site: Site): Data[] | undefined {
    const parts = this.open(data, site);
    return parts?.length === 0 && this.mayHaveGained ? undefined : parts;
  }

  private read(path: string, site: Site, copiesBefore: number): Data[] | undefined {
    this.machine.spend(1);
    for (let index = copiesBefore - 1; index >= 0; index--) {
      const { from, to, isSure } = this.copies[index]!;
      const inside = `${to}/${baseName(from)}`;
      const root = [inside, to].find((each) => path === each || path.startsWith(`${each}/`));
      if (root === undefined) continue;
      const source = from.endsWith("*")
        ? joinPath(from, `..${path.slice(to.length)}`)
        : from + path.slice(root.length);
      const written = this.machine.files.get(source);
      const earlier = (each: string): Data[] | undefined => this.read(each, site, index);
      const copied = written ? partsOf(written, earlier) : earlier(source);
      if (copied?.length === 0) continue;
      return copied && !isSure ? [...copied, ...(earlier(path) ?? [])] : copied;
    }
    const { observer } = this.machine;
    if (!/[*?]/.test(path)) return this.fromDisk(path, site);
    const paths = observer.matches?.(path, site)?.map((match) => match.path);
    return paths?.flatMap((each) => this.fromDisk(each, site) ?? []);
  }

  private fromDisk(path: string, site: Site): Data[] | undefined {
    const loaded = this.machine.observer.load?.(path, site);
    return loaded === NOTHING ? [] : loaded && [{ ...loaded, range: site.range }];
  }
}
