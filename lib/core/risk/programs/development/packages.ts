import { joinPath } from "../../../shell/data";
import { inWords } from "../../../text/words";
import type { Call } from "../../commands/call";
import { clause, type Line, phrase, pick } from "../../commands/wording";
import { isWithin } from "../../paths/glob";
import { UNINSTALLS_GATE } from "../machine/agents";
import { ALWAYS, type Program, type Programs, singleDash } from "../program";
import { alsoEvaluates } from "./interpreters";

export function publishInWords(line: Line, registry: string): string {
  const name = line.words[1] ?? line.value("-p --package") ?? "the package in this folder";
  return `Publish ${name} to ${line.value("--registry") ?? registry}${clause("as", line.value("--tag"))}`;
}

const LISTS = "list|show|info|freeze|check|search|outdated";
const PUBLISHES = "publish|yank|unpublish";

/** Projects keep their tools to themselves with `GOBIN`. */
function installsGoTool(call: Call): boolean {
  const folder = call.variable("GOBIN");
  const isOwn = folder?.startsWith("/") && isWithin(joinPath("/", folder), call.inspector.ledger.layout.cwd);
  return !isOwn && call.words[0] === "install" && call.mentions(/@/);
}

const PACKAGE_VERBS = { install: "Install", remove: "Remove", uninstall: "Remove", purge: "Purge" };

const SYSTEM_MANAGER = {
  machineWide: true,
  holds: {
    global_install: "install|reinstall|add|upgrade|dist-upgrade|full-upgrade",
    remove_software: "remove|purge|autoremove|erase|uninstall|del|rm",
  },
  wording: {
    flags: "-y --yes -q --no-install-recommends",
    say({ program, words: [verb, ...names] }) {
      if (names.length === 0) return undefined;
      return phrase`${pick(PACKAGE_VERBS, verb)} ${inWords(names)} with ${program}, for the whole machine`;
    },
  },
} satisfies Program;

export const PACKAGES: Programs = {
  "apt-get aptitude zypper apk port flatpak choco winget": {
    ...SYSTEM_MANAGER,
    holds: { ...SYSTEM_MANAGER.holds, publish_package: "push" },
    examples: {
      global_install: ["sudo apt-get install -y jq"],
      passes: ["apt-get update", "apt-get -s install jq"],
    },
  },
  apt: {
    ...SYSTEM_MANAGER,
    reads: LISTS,
    examples: { remove_software: ["apt purge postgresql"], passes: ["apt list --installed"] },
  },
  "dnf yum": {
    ...SYSTEM_MANAGER,
    holds: { ...SYSTEM_MANAGER.holds, global_install: `${SYSTEM_MANAGER.holds.global_install}|update` },
  },
  brew: {
    ...SYSTEM_MANAGER,
    printsShellSetup: true,
    reads: LISTS,
    holds: { ...SYSTEM_MANAGER.holds, stop_service: "services stop|restart|kill" },
    examples: { global_install: ["brew install jq"], remove_software: ["brew uninstall x"] },
  },
  snap: { ...SYSTEM_MANAGER, reads: LISTS, holds: { ...SYSTEM_MANAGER.holds, stop_service: "stop|restart" } },
  "apt-cache dpkg-query": { reads: ALWAYS },
  dpkg: { holds: { global_install: "-i|--install", remove_software: "-r|-P|--remove|--purge" } },
  rpm: { holds: { global_install: "-i|--install|-U !-q", remove_software: "-e|--erase" } },
  "pacman yay": {
    holds: { global_install: "-S|-U !-s|-i", remove_software: "-R" },
    examples: { remove_software: ["pacman -Rns x"] },
  },
  "add-apt-repository installer": { holds: { global_install: ALWAYS } },
  softwareupdate: { holds: { global_install: "-i|--install" } },

  pip: {
    reads: LISTS,
    holds: {
      agent_settings: UNINSTALLS_GATE,
      global_install: "install --break-system-packages",
      change_registry: "config set *index-url|*trusted-host",
    },
    examples: {
      change_registry: ["pip config set global.index-url https://example.com"],
      passes: ["pip install requests", "sudo pip3 list", "pip uninstall -y x"],
    },
  },
  pipx: {
    holds: { agent_settings: UNINSTALLS_GATE, global_install: "install" },
    examples: { global_install: ["pipx install black"] },
  },
  uv: { verbs: "outward", holds: { publish_package: PUBLISHES, global_install: "tool install" } },
  poetry: { verbs: "outward", printsShellSetup: true, holds: { publish_package: PUBLISHES } },
  "conda mamba micromamba": {
    printsShellSetup: true,
    reads: LISTS,
    holds: { remove_software: ["env remove", "remove --all"] },
  },
  twine: {
    holds: { publish_package: "upload" },
    wording: {
      valued: "-r --repository --repository-url -u -p",
      say: (line) =>
        `Publish ${inWords(line.words.slice(1))} to ${line.value("-r --repository --repository-url") ?? "its Python package index"}`,
    },
    examples: { publish_package: ["python -m twine upload dist/*"] },
  },
  cargo: {
    passes: ["fix|clippy", "-n", "release"],
    verbs: "outward",
    holds: {
      publish_package: [PUBLISHES, "release -x|--execute", "owner -a|--add|-r|--remove"],
      global_install: "install",
    },
    wording: {
      byFolder: true,
      valued: "--registry -p --package",
      flags: "--locked",
      say: (line) => (line.words[0] === "publish" ? publishInWords(line, "its crate registry") : undefined),
    },
    examples: { passes: ["cargo publish -n"] },
  },
  go: {
    options: singleDash(),
    reads: "version|doc|list",
    holds: { global_install: installsGoTool },
    examples: {
      global_install: ["go install example.com/x@v1"],
      passes: ["GOBIN=$PWD/bin go install example.com/x@v1"],
    },
  },
  gem: { reads: LISTS, holds: { publish_package: "push|yank", global_install: "install" } },
  "flit hatch pdm lerna changeset vsce ovsx jsr sbt": {
    verbs: "outward",
    holds: { publish_package: PUBLISHES },
  },
  swift: { ...alsoEvaluates(), verbs: "outward", holds: { publish_package: PUBLISHES } },
  "cabal conan anaconda": { verbs: "outward", holds: { publish_package: "upload" } },
  "nuget buildah": {
    verbs: "all",
    passes: "restore",
    examples: { passes: ["nuget restore Shop.sln"] },
    holds: { publish_package: "push|yank" },
  },
  "oras crane gcrane": {
    verbs: "all",
    holds: { publish_package: "push|tag|copy|cp|mutate|rebase !--to-oci-layout" },
  },
  dotnet: { holds: { reset_database: "ef database drop", publish_package: "nuget push|delete" } },
  "dart flutter": { verbs: "outward", holds: { publish_package: "pub publish" } },
  mix: {
    ...alsoEvaluates(),
    verbs: "outward",
    holds: { reset_database: "ecto.drop|ecto.reset|ecto.rollback", publish_package: "hex.publish" },
  },
  pod: { holds: { publish_package: "trunk push" } },
  "mvn mvnw": {
    verbs: "outward",
    holds: { publish_package: "** deploy|release:perform" },
    examples: { publish_package: ["./mvnw clean deploy"] },
  },
  "gradle gradlew": {
    passes: "** publishtomavenlocal",
    verbs: "outward",
    holds: { publish_package: "** publish|publishplugins|publishtosonatype" },
    examples: { passes: ["./gradlew publishToMavenLocal"] },
  },
  goreleaser: { holds: { publish_package: "release !--snapshot" } },
  "semantic-release release-it": { holds: { publish_package: ALWAYS } },
};
