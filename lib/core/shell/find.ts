import { type Arg, derive, ORIGIN, setOf, UNKNOWN } from "./data";

/** A `find` command line, taken apart. */
export interface Find {
  roots: Arg[];
  /** One path for each root that stands for everything found under it. */
  found: Arg[];
  commands: Arg[][];
  deletes: boolean;
  outputFiles: Arg[];
}

const RUNS = setOf("-exec -execdir -ok -okdir");
const WRITES = setOf("-fprint -fprint0 -fprintf -fls");
const NARROWS =
  /^-(?:i?(?:name|path|regex|wholename|lname)|[acmB](?:time|min|newer)|newer\w*|size|empty|user|group|[ug]id|perm|inum|links|samefile|no(?:user|group)|xtype)$/;

export function readFind(name: Arg, args: readonly Arg[]): Find {
  let index = 0;
  while (/^-(?:[HLPEXdsx]|O\d)$/.test(args[index]?.value ?? "")) index++;
  const roots: Arg[] = [];
  while (index < args.length && !/^[-(!]/.test(args[index]!.value)) roots.push(args[index++]!);
  if (roots.length === 0) roots.push(derive(name, "."));

  const find: Find = { roots, found: [], commands: [], deletes: false, outputFiles: [] };
  const names: string[] = [];
  let [narrowed, negated, typed, shallow] = [false, false, false, false];
  for (; index < args.length; index++) {
    const { value } = args[index]!;
    if (RUNS.has(value)) {
      const command: Arg[] = [];
      while (++index < args.length && !endsCommand(args[index]!, command.at(-1))) command.push(args[index]!);
      find.commands.push(command);
    } else if (value === "-delete") find.deletes = true;
    else if (value === "!" || value === "-not" || value === "-prune") negated = true;
    else if (WRITES.has(value) && args[index + 1]) find.outputFiles.push(args[++index]!);
    else if (value === "-name" || value === "-iname") {
      const pattern = args[++index]?.value ?? "*";
      if (pattern !== "*") names.push(pattern);
    } else if (value === "-type") {
      const type = args[++index]?.value;
      narrowed ||= type !== "f" && type !== "d";
      typed = true;
    } else if (value === "-maxdepth") shallow = true;
    else if (NARROWS.test(value)) narrowed = true;
  }

  const only = names.length === 1 && !negated && names[0]!.length < 64 ? `/${names[0]}` : "";
  const below = narrowed || (typed && shallow) || names.length > 0 ? UNKNOWN + only : "*";
  find.found = roots.map((root) => ({
    ...derive(root, `${root.value}/${below}`),
    text: `what find matches in ${root.text}`,
    origin: root.origin | ORIGIN.fileSearch | ORIGIN.found,
  }));
  return find;
}

function endsCommand({ value }: Arg, previous: Arg | undefined): boolean {
  return value === ";" || (value === "+" && previous?.value === "{}");
}
