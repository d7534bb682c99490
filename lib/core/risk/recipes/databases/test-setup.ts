// A test run is ordinary work, unless its set-up would empty a database on another machine.
import { posix } from "node:path";
import { ENV_FILE } from "../../../shell/data";
import { applyTestSetUp } from "../../code/apply";
import type { Call } from "../../commands/call";
import { isWithin } from "../../paths/glob";
import { databaseOf } from "../database";
import { type ProjectFile, readFile, resolve, upwards } from "../project";
import { TESTS_EMPTY_REMOTE } from "./rules";

const MOST_FILES = 16;
const SET_UP_KEY =
  /\b(?:setupFiles(?:AfterEnv)?|globalSetup|globalTeardown|require|file)["']?\s*:\s*(\[[^\]]{0,1000}\]|[^\n]{0,200})/g;
const LOADS_ENV_FILE = /["'/](\.env\.[\w.]+)["']/;
const EMPTIES_IN_RUBY = /^[^#\n]*DatabaseCleaner.*(?:truncation|deletion)/m;
const EMPTIES_IN_PHP =
  /^[ \t]*(?:use |uses\(|.*->use\().*\b(?:RefreshDatabase|DatabaseMigrations|DatabaseTruncation)\b(?!;\s+use [A-Z]\w+\\)/m;

function filesLike(call: Call, patterns: string[]): ProjectFile[] {
  const { observer } = call.inspector.machine;
  const paths = patterns.flatMap(
    (pattern) => observer.matches?.(resolve(call, pattern))?.filter(({ isFolder }) => !isFolder) ?? [],
  );
  return [...new Set(paths.map(({ path }) => path))]
    .slice(0, MOST_FILES)
    .flatMap((path) => readFile(call, path) ?? []);
}

/** Pytest loads each conftest.py above the tests that it collects. */
function pythonSetUp(call: Call): ProjectFile[] {
  const { observer } = call.inspector.machine;
  const isThere = (path: string): boolean => !!observer.matches?.(path)?.length;
  const named = call.operands
    .slice(0, MOST_FILES)
    .map(({ value }) => resolve(call, value.split("::", 1)[0]!))
    .filter(isThere);
  const root = call.inspector.ledger.layout.cwd;
  const folders = (named.length > 0 ? named : [call.step.cwd]).flatMap((path) => [
    ...upwards(call, path)
      .filter((folder) => isWithin(folder, root) || folder === call.step.cwd)
      .reverse(),
    ...["*", "*/*"].map((below) => `${path}/${below}`),
  ]);
  return filesLike(
    call,
    folders.map((folder) => `${folder}/conftest.py`),
  );
}

function javaScriptSetUp(call: Call): ProjectFile[] {
  const after = (option: RegExp): string[] =>
    call.args.flatMap(({ value }, index) =>
      option.test(value) ? (value.split("=")[1] ?? call.args[index + 1]?.value ?? []) : [],
    );
  const given = after(/^(?:-c|--config)(?:=|$)/);
  const usual = {
    vitest: ["vitest.config.*", "vite.config.*"],
    mocha: [".mocharc.*", "package.json"],
    playwright: ["playwright.config.*"],
  }[call.program];
  const configs = filesLike(call, given.length > 0 ? given : (usual ?? ["jest.config.*", "package.json"]));
  const named = configs.flatMap(({ text, folder }) =>
    [...text.matchAll(SET_UP_KEY)]
      .flatMap(([, value]) => [...value!.matchAll(/["'`]([^"'`]+)["'`]/g)])
      .map(([, path]) => posix.resolve(folder, path!.replace("<rootDir>", "."))),
  );
  const paths = [
    ...named,
    ...after(/^(?:-r|--require|--file|--import|--globalSetup|--setupFiles\w*)(?:=|$)/),
  ];
  const setUp = filesLike(
    call,
    paths.map((path) => (/\.[cm]?[jt]sx?$/.test(path) ? path : `${path}.?s`)),
  );
  // A config file may load the environment itself.
  for (const { text } of configs) loadEnvFileOf(call, text);
  return setUp;
}

function loadEnvFileOf(call: Call, text: string): void {
  const name = LOADS_ENV_FILE.exec(text)?.[1];
  if (name) call.inspector.machine.scope.setText(ENV_FILE, resolve(call, name));
}

function judgeByText(call: Call, patterns: string[], empties: RegExp, mode: string): void {
  const database = databaseOf(call.inspector, call.step, { mode });
  if (database.is !== "remote") return;
  const settings = filesLike(call, ["phpunit.xml*"]).map(({ text }) =>
    text.replace(/<!--[^]*?(?:-->|$)/g, ""),
  );
  if (settings.some((text) => /name="DB_(?:CONNECTION|DATABASE|HOST)"/.test(text))) return;
  const lead = `The database is on ${database.host}.`;
  for (const { text, at } of filesLike(call, patterns)) {
    const offset = text.search(empties);
    if (offset >= 0)
      call.inspector.ledger.raise(TESTS_EMPTY_REMOTE, at(offset), () => ({
        headline: TESTS_EMPTY_REMOTE.title,
        lead,
        aside: lead,
      }));
  }
}

export function testSetUp(call: Call): boolean {
  const { program, step, inspector } = call;
  if (step.frame.remote || call.has("--collect-only", "--co", "--listTests", "--list", "-h", "--help"))
    return false;
  if (program === "rspec")
    judgeByText(call, ["spec/*_helper.rb", "spec/support/*.rb"], EMPTIES_IN_RUBY, "test");
  else if (/^(?:phpunit|pest|artisan)$/.test(program))
    judgeByText(call, ["tests/*.php", "tests/Feature/*.php"], EMPTIES_IN_PHP, "testing");
  else if (
    [{}, { mode: "test", usesTestVariable: true }].some(
      (use) => databaseOf(inspector, step, use).is === "remote",
    )
  ) {
    inspector.machine.scope.isolated(() => {
      const files = /^(?:py|coverage)/.test(program) ? pythonSetUp(call) : javaScriptSetUp(call);
      for (const { text } of files) loadEnvFileOf(call, text);
      for (const { data, path } of files) applyTestSetUp(data, path, step, inspector);
    });
  }
  return false;
}
