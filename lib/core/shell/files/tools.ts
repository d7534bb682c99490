import { type Arg, derive, ORIGIN, setOf, UNKNOWN } from "../data";
import type { Machine } from "../machine";
import type { Frame } from "../step";

/** Programs that scripts name by a variable, beside those that the rules know. */
const TOOLS =
  setOf(`cc cxx cpp gcc clang ld ar as nm ranlib strip cmake ctest ninja meson javac rustc rustup gofmt protoc pytest
  tox nox ruff black mypy flake8 isort eslint prettier tsc jest vitest shellcheck pandoc doxygen latexmk sphinx-build
  pkg-config golangci-lint composer bundle editor pager browser sudo python pip sed awk tar curl make npx java
  aclocal autoconf autoheader automake autoreconf libtoolize objcopy valgrind`);
const VARIABLE =
  /^\$?[{(]?_*([A-Za-z]\w*?)(?:_?(?:BIN|BINARY|CMD|COMMAND|EXE|EXEC|EXECUTABLE|PATH))?(?::?-)?[})]?$/i;

/** These scripts exist to find a compiler and its tools, and to try them. */
const FINDS_TOOLS = /\/(?:configure|autogen\.sh|buildconf)$/;

/** Whether a command whose name is worked out in such a script is one of those tools. Text given to `eval` is not. */
export const isFoundTool = ({ origin }: Arg, { source }: Frame): boolean =>
  !!source && !(origin & (ORIGIN.download | ORIGIN.decoded)) && FINDS_TOOLS.test(source.path);

/** Names that say nothing about what they hold. */
const GENERIC = /^(?:cmd|command|exec|script|task|test|eval|source|action|run|file|line)$/;

const isTool = ({ observer }: Machine, name: string): boolean =>
  TOOLS.has(name) || (name.length > 1 && (observer.knows?.(name) ?? false));

/** The program that a variable such as `$PYTHON_BIN` is named after. */
export function toolNamedBy(machine: Machine, variable: string): string | undefined {
  const name = VARIABLE.exec(variable)?.[1]!.toLowerCase().replaceAll("_", "-");
  if (name === undefined || GENERIC.test(name)) return undefined;
  if (/(?:^|-)(?:py|python\d*)$/.test(name)) return "python";
  return [name, name.slice(name.lastIndexOf("-") + 1)].find((each) => isTool(machine, each));
}

/** What a file means by a command that starts with a variable whose value cannot be seen. */
export function likelyCommand(machine: Machine, [name, ...rest]: Arg[]): Arg[] | undefined {
  if (!name || name.origin & (ORIGIN.download | ORIGIN.decoded)) return undefined;
  // As in `${CROSS_PREFIX}gcc`.
  const ending = name.value.slice(name.value.lastIndexOf(UNKNOWN) + 1).replace(/^-/, "");
  if (ending) return TOOLS.has(ending) ? [derive(name, ending), ...rest] : undefined;
  const tool = toolNamedBy(machine, name.text);
  if (tool) return [derive(name, tool), ...rest];
  // As in `$WRAPPER ./tests`, which is empty unless the environment gives it.
  const variable = /^\$\{?([A-Z]\w*)(?::?-)?\}?$/.exec(name.text)?.[1];
  const next = rest[0]?.value ?? "";
  const isPrefix =
    variable &&
    !name.quoted &&
    !machine.scope.get(variable) &&
    (next.startsWith("./") || isTool(machine, next));
  return isPrefix ? rest : undefined;
}
