import { wordSet } from "../text/words";
import type { Passage, Sighting } from "./sighting";

interface Installer {
  /** The words that start the command. */
  command: string;
  /** How one package names an exact version. */
  pin: RegExp;
  /** It runs its first operand, and the rest are that program's arguments. */
  runs?: boolean;
}

const PYTHON_PIN = /==\d[^*]*$|@v?\d+\.\d/;
const NODE_PIN = /.@v?\d+\.\d+\.\d+/;
const INSTALLERS: Installer[] = [
  { command: "(?:pip3?|pipx|uv tool) install|(?:uv|poetry) add", pin: PYTHON_PIN },
  { command: "uvx|pipx run", pin: PYTHON_PIN, runs: true },
  { command: "(?:npm|pnpm|bun) (?:install|i|add)|yarn (?:global )?add", pin: NODE_PIN },
  { command: "npx|bunx|(?:pnpm|yarn) dlx", pin: NODE_PIN, runs: true },
  { command: "go (?:install|get)|(?:cargo|gem) install", pin: /[@:]v?\d+\.\d+\.\d+/ },
];
const INSTALL = new RegExp(
  String.raw`(?<![\w-])(?:${INSTALLERS.map(({ command }) => `(${command})`).join("|")}) +((?:\\\n|[^\n;&|\x60#)]){1,500})`,
  "g",
);
const TAKES_VALUE =
  wordSet(`-r --requirement -c --constraint -e --editable -i --index-url --extra-index-url -f
  --find-links -t --target --prefix --python --registry --path --root --features --filter --with`);
const PINNED_BY_OPTION = /(?:^| )(?:--version|--rev|--require-hashes|--no-install|-v \d)/;
const PACKAGE = /^@?[a-z][\w./:+@[\],=<>~^!*-]*$/i;
const LOCAL = /^[^:]*\.(?:whl|txt|tgz|tar\.gz)$/;
const COMMIT = /[@#][\da-f]{40}\b/;

function packagesIn(operands: string): string[] {
  const words = operands.replace(/["']|\\\n/g, "").split(/\s+/);
  return words
    .filter(
      (word, index) => PACKAGE.test(word) && !LOCAL.test(word) && !TAKES_VALUE.has(words[index - 1] ?? ""),
    )
    .map((word) => word.replace(/[.,]$/, ""));
}

export function* unpinnedInstalls({ kind, text }: Passage): Iterable<Sighting> {
  for (const match of text.matchAll(INSTALL)) {
    const { pin, runs } = INSTALLERS.find((_, index) => match[index + 1])!;
    const operands = match.at(-1)!;
    if (!runs && PINNED_BY_OPTION.test(operands)) continue;
    const runsIntoProse = kind === "prose" && text[match.index + match[0].length] !== "`";
    const packages = packagesIn(operands).slice(0, runs || runsIntoProse ? 1 : undefined);
    const unpinned = packages.filter((name) => !pin.test(name) && !COMMIT.test(name));
    if (unpinned.length === 0 || operands.startsWith("--no-install")) continue;
    yield {
      rule: "unpinned_install",
      severity: kind === "script" || unpinned.some((name) => name.includes("://")) ? "medium" : "low",
      reason: `Installs ${unpinned.join(", ")} with no exact version, so what runs can change after this review.`,
      at: match.index,
    };
  }
}
