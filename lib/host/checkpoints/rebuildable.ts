// Dependency, build and cache folders, which can be made again and so are not kept.
import { basename, dirname, join } from "node:path";
import { setOf, wordsOf } from "@/lib/core/shell/data";
import { orUndefined } from "../files";
import { Repository } from "../git/repository";
import { bytesOf, namesIn, statAt } from "../tree/raw-path";

const CACHES = setOf("__pycache__ .pytest_cache .mypy_cache .ruff_cache");
const NAMES = setOf(
  `node_modules bower_components .pnpm-store vendor Pods .venv venv env .tox .nox .eggs .gradle .dart_tool .terraform
  build dist out target obj _build .build deps DerivedData zig-out .zig-cache .stack-work dist-newstyle elm-stuff
  .next .nuxt .output .svelte-kit .astro .angular .expo .docusaurus .turbo .vite .parcel-cache .cache coverage htmlcov
  ${[...CACHES].join(" ")}`,
);
const MOST_REMEMBERED = 64;

/** Caches too small to be worth leaving out of a checkpoint. */
const SMALL_CACHE = /^(?:\.nyc_output|\.hypothesis|\.sass-cache|CMakeFiles|autom4te\.cache|.+\.egg-info)$/;
/** These are build output only where git ignores them. A checkpoint keeps them all the same. */
const OTHER_OUTPUT =
  /^(?:bin|lib|esm?|cjs|public|_?site|_?generated|cache|storybook-static|test-results|playwright-report|Debug|Release|x64|(?:cmake-)?build[-_][\w.-]+|dist[-_][\w.-]+|\.?venv[\w.-]+)$/;
/** Likewise, and each is one tool's. Not those in which a tool keeps state, such as `.wrangler` or `.vagrant`. */
const TOOL_OUTPUT = setOf(
  `.serverless .aws-sam cdk.out cdktf.out .cxx .externalNativeBuild .kotlin .bloop .bsp .metals .scala-build .cpcache
  .shadow-cljs .elixir_ls _opam _esy .lake .pio .swiftpm .symlinks .pub .nx .swc .nitro .vinxi .vitest .umi .contentlayer
  .react-router .open-next .webpack .esbuild .quasar .pytype .pyre .pixi .direnv .benchmarks .quarto _book _gen
  __generated__ __pypackages__ jspm_packages web_modules nimcache blob-report allure-results allure-report TestResults
  lcov-report mutants.out .stryker-tmp .tsbuild out-tsc _minted .godot .ipynb_checkpoints dbt_packages typechain-types
  staticfiles DerivedDataCache _autosummary .doctrees`,
);
/** As in `.jekyll-cache`, `.phpunit.cache` and `.rpt2_cache`. */
const HIDDEN_CACHE = /^\..*cache$/;
/** These say what they are only together with the folder above. */
const NESTED_OUTPUT =
  /\/(?:vendor\/bundle|Carthage\/(?:Build|Checkouts)|public\/(?:assets|packs(?:-test)?)|renv\/library|\.vercel\/output|framework\/views)$/;
/** A build leaves one of these at the top of its folder, whatever that is called. */
const BUILD_MARKS = wordsOf(
  "CMakeCache.txt CACHEDIR.TAG meson-info build-info .buildinfo lcov.info conda-meta",
);
const BUILD_SOURCES = wordsOf("CMakeLists.txt meson.build package.json");
const OF_ENVIRONMENT =
  /^(?:bin|lib(?:64)?|include|share|etc|man|scripts|pyvenv\.cfg|cachedir\.tag|\.gitignore|\.lock)$/i;
/** People put files of their own in these. The others belong to one tool. */
const SHARED =
  /^(?:(?:cmake-)?_?build.*|dist.*|out|target|bin|lib|esm?|cjs|public|_?site|_?generated|cache|Debug|Release|x64)$/;
const EVERYDAY = /^(?:Debug|Release|x64|out|target|bin|lib|es|public|site|generated|vendor|deps|obj)$/;
/** These hold work as often as output. */
const AMBIGUOUS = setOf("out vendor env deps obj");
const BYPRODUCT =
  /\.(?:py[co]|l?o|class|gc(?:da|no)|tsbuildinfo|aux|fls|fdb_latexmk|synctex\.gz|tmp|swp|pid)$|\/\.(?:DS_Store|eslintcache|stylelintcache|coverage(?:\.[^/]+)?|_[^/]+)$|:Zone\.Identifier$|\/Thumbs\.db$/;

/** A file that a tool leaves behind, wherever it lies. */
export const isByproduct = (path: string): boolean => BYPRODUCT.test(path);

const COMPILED =
  /\.(?:so(?:\.\d+)*|dylib|dll|pyd|l?a|exe|pdb|ko|d|gch|hi|beam|elc|cm[iox]|rlib|wasm|whl|[jw]ar|gcov|prof(?:raw|data)|(?:[cm]?js|css|ts)\.map|min\.(?:js|css)|nav|snm|vrb|lo[ft]|bcf|run\.xml)$/;
/** What is made from a source of the same name beside it. */
const MADE_FROM: [made: RegExp, sources: string[]][] = [
  [/\.(?:js|d\.ts)$/, [".ts", ".tsx", ".coffee"]],
  [/\.css$/, [".scss", ".sass", ".less"]],
  [/\.(?:c|cpp)$/, [".pyx"]],
  [/\.(?:pdf|dvi)$/, [".tex"]],
  [/~$/, [""]],
  [/\.mo$/, [".po"]],
  [/(?:_pb2(?:_grpc)?\.py|(?:_grpc)?\.pb\.(?:go|cc|h))$/, [".proto"]],
  [/\.(?:g|freezed)\.dart$/, [".dart"]],
];

/** A file that a compiler would make again. That holds only where git ignores it, too. */
export function looksCompiled(path: string): boolean {
  // A mesh has the same ending as an object file.
  if (path.endsWith(".obj")) return [".c", ".cpp"].some((source) => has("/", path.slice(0, -4) + source));
  const [made, sources] = MADE_FROM.find(([ending]) => ending.test(path)) ?? [];
  return COMPILED.test(path) || Boolean(sources?.some((source) => has("/", path.replace(made!, source))));
}

/** Whether a folder that has just been made is, by its name, a build's. */
export const namesBuildFolder = (name: string): boolean => NAMES.has(name) && !AMBIGUOUS.has(name);

export const mayBeRebuildable = (name: string): boolean => NAMES.has(name);

const has = (folder: string, name: string): boolean =>
  orUndefined(() => statAt(join(folder, name))) !== undefined;

/** By index file. An index is large, and seldom changes between two checkpoints. */
const remembered = new Map<string, { stamp: string; folders: Set<string> | undefined }>();

/** The folders with one of the names that hold a tracked file. Undefined if the index cannot be read. */
function trackedFolders({ git }: Repository): Set<string> | undefined {
  const stats = statAt(git.indexFile);
  const stamp = `${stats?.ino} ${stats?.ctimeMs} ${stats?.size}`;
  const known = remembered.get(git.indexFile);
  if (known?.stamp === stamp) return known.folders;
  const index = git.index();
  const folders = index && new Set<string>();
  let last = "";
  for (const path of index?.paths() ?? []) {
    // A submodule is an entry of its own.
    if (NAMES.has(basename(path))) folders!.add(path);
    if (dirname(path) === last) continue;
    last = dirname(path);
    for (let folder = last; folder !== "." && folder !== "/"; folder = dirname(folder))
      if (NAMES.has(basename(folder))) folders!.add(folder);
  }
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  remembered.set(git.indexFile, { stamp, folders });
  return folders;
}

/** Where git cannot say, the folder must show what made it. */
function showsItsMaker(path: string): boolean {
  const name = basename(path);
  if (name === "node_modules") return has(dirname(path), "package.json");
  return CACHES.has(name) || has(path, "pyvenv.cfg") || has(path, "CACHEDIR.TAG");
}

/** It takes a usual name, and that git ignores the folder and tracks nothing in it. */
export function isRebuildable(path: string, repository: Repository | undefined): boolean {
  const name = basename(path);
  if (!NAMES.has(name) || has(path, ".git")) return false;
  // `env` as often holds settings and keys.
  if (name === "env" && !showsItsMaker(path)) return false;
  if (!repository) return showsItsMaker(path);
  if (!repository.ignores(path, true)) return false;
  const tracked = trackedFolders(repository);
  return tracked ? !tracked.has(repository.nameOf(path)) : showsItsMaker(path);
}

function makerByContents(path: string, repository: Repository | undefined): "tool" | "build" | undefined {
  if (has(path, "pyvenv.cfg")) {
    for (const name of namesIn(bytesOf(path))) if (!OF_ENVIRONMENT.test(name)) return undefined;
    return "tool";
  }
  const hasOneOf = (names: string[]): boolean => names.some((name) => has(path, name));
  return repository?.ignores(path, true) && hasOneOf(BUILD_MARKS) && !hasOneOf(BUILD_SOURCES)
    ? "build"
    : undefined;
}

/**
 * Who filled a folder that can be made again: one tool, or a build beside which people may keep files. What git tracks
 * in it is for the caller to tell apart. Unlike `isRebuildable`, it believes a folder that shows its maker.
 */
export function makerOf(path: string, repository: Repository | undefined): "tool" | "build" | undefined {
  const name = basename(path);
  if (SMALL_CACHE.test(name)) return "tool";
  // A virtual environment may have any name, and may be the project's own folder.
  if (name === "site-packages" && has(path, "../../../pyvenv.cfg")) return "tool";
  const isTools = TOOL_OUTPUT.has(name) || HIDDEN_CACHE.test(name) || NESTED_OUTPUT.test(path);
  if (has(path, ".git")) return undefined;
  if (!(NAMES.has(name) || OTHER_OUTPUT.test(name) || isTools)) return makerByContents(path, repository);
  if (showsItsMaker(path)) return "tool";
  if (has(path, "CMakeCache.txt") && !has(path, "CMakeLists.txt")) return "build";
  // A rule such as `dist/*` ignores whatever the folder holds.
  const isIgnored = repository?.ignores(path, true) || repository?.ignores(join(path, "?"), false);
  if (!isIgnored || name === "env") return undefined;
  // In a folder that is ignored whole, such as `storage` or `data`, no rule has singled it out.
  if (EVERYDAY.test(name) && repository?.ignores(dirname(path), true)) return undefined;
  // Common lists of what to ignore have these, which hides a folder of source that has the same name.
  const hasSources = (): boolean => ["src", "obj", "go.mod"].some((each) => has(dirname(path), each));
  if (/^(?:bin|lib)$/.test(name) && !hasSources()) return undefined;
  return SHARED.test(name) || name === "assets" ? "build" : "tool";
}

/** Tells whether a folder is one that can be made again, or lies in one. It remembers, so it is for one look at the disk. */
export function rebuildableTest(): (folder: string) => boolean {
  const known = new Map<string, boolean>([["/", false]]);
  return function isIn(folder: string): boolean {
    if (!known.has(folder)) {
      const isOne = (): boolean =>
        NAMES.has(basename(folder)) && isRebuildable(folder, Repository.around(dirname(folder)));
      known.set(folder, isIn(dirname(folder)) || isOne());
    }
    return known.get(folder)!;
  };
}
