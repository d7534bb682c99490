import { setOf } from "../data";

/** Programs that scripts name by a variable, beside those that the rules know. */
const TOOLS =
  setOf(`cc cxx cpp gcc clang ld ar as nm ranlib strip cmake ctest ninja meson javac rustc rustup gofmt protoc pytest
  tox nox ruff black mypy flake8 isort eslint prettier tsc jest vitest shellcheck pandoc doxygen latexmk sphinx-build
  pkg-config golangci-lint composer bundle editor pager browser sudo python pip sed awk tar curl make npx java`);
const VARIABLE =
  /^\$?[{(]?_*([A-Za-z]\w*?)(?:_?(?:BIN|BINARY|CMD|COMMAND|EXE|EXEC|EXECUTABLE|PATH))?(?::?-)?[})]?$/i;

/** The program that a variable such as `$PYTHON_BIN` is named after. */
export function toolNamedBy(variable: string, knows: (program: string) => boolean): string | undefined {
  const name = VARIABLE.exec(variable)?.[1]!.toLowerCase().replaceAll("_", "-");
  if (
    name === undefined ||
    /^(?:cmd|command|exec|script|task|test|eval|source|action|run|file|line)$/.test(name)
  )
    return undefined;
  if (/(?:^|-)(?:py|python\d*)$/.test(name)) return "python";
  return [name, name.slice(name.lastIndexOf("-") + 1)].find(
    (each) => TOOLS.has(each) || (each.length > 1 && knows(each)),
  );
}
