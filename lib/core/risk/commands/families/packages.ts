import type { Rule } from "../rule";

const NODE = "npm|pnpm|yarn|bun";
const SYSTEM = "apt|apt-get|aptitude|dnf|yum|zypper|apk|brew|port|snap|flatpak|choco|winget";

export const PACKAGES: Rule[] = [
  {
    id: "publish_package",
    score: 8,
    title: "Publish or withdraw a release",
    reason: "Other people's installs pick it up at once.",
    irreversible: "A published version cannot be taken back from those who fetched it.",
    commands: [
      `${NODE} npm? publish|unpublish|deprecate`,
      `${NODE} dist-tag|owner|access add|rm|remove|set|grant|revoke`,
      "cargo|poetry|uv|flit|hatch|pdm|lerna|changeset|vsce|ovsx|jsr|deno|sbt|swift publish|yank|unpublish",
      "twine|cabal|conan|anaconda|hf|huggingface-cli upload",
      "python setup.py ** upload",
      "gem|nuget|helm|oras|buildah|crane push|yank",
      "dotnet nuget push|delete",
      "dart|flutter pub publish",
      "mix hex.publish",
      "pod trunk push",
      "mvn|mvnw ** deploy|release:perform",
      "gradle|gradlew ** publish|publishplugins|publishtosonatype",
      "docker|podman|nerdctl image|manifest|compose? push",
      "docker buildx? build --push",
      "gh|glab release create|upload|edit",
      "goreleaser release !--snapshot",
      "semantic-release|release-it",
    ],
    unless: "--dry-run -n",
    match: [
      "pnpm -r publish",
      "python -m twine upload dist/*",
      "docker push example/app:1",
      "./mvnw clean deploy",
    ],
    ignore: ["npm pack", "npm view x", "./gradlew publishToMavenLocal", "cargo publish -n", "npm run build"],
  },
  {
    id: "global_install",
    score: 5,
    title: "Install software for the whole machine",
    reason: "It changes programs outside the project, and runs their install scripts.",
    commands: [
      `${NODE} install|i|add|update|upgrade|uninstall|remove|rm|un -g|--global|--location=global`,
      "yarn global add|remove|upgrade",
      `${SYSTEM} install|reinstall|add|upgrade|dist-upgrade|full-upgrade`,
      "dnf|yum update",
      "pip install --break-system-packages",
      "pipx|cargo|gem install",
      "uv tool install",
      "go install *@*",
      "dpkg|rpm -i|--install|-U !-q",
      "pacman|yay -S|-U !-s|-i",
      "add-apt-repository|installer",
      "softwareupdate -i|--install",
    ],
    unless: "--dry-run --simulate -s",
    match: ["npm i -g typescript", "sudo apt-get install -y jq", "brew install jq", "pipx install black"],
    ignore: ["npm install", "pip install requests", "apt-get update", "apt-get -s install jq", "npm ls -g"],
  },
  {
    id: "global_install",
    score: 6,
    title: "Install software as root",
    reason: "It changes programs outside the project, and runs their install scripts as root.",
    commands: ["sudo|doas"],
    when: ({ step }) =>
      /\b(?:pip3?|make) (?:un)?install\b/.test(
        step.words
          .slice(0, 8)
          .map(({ value }) => value.slice(0, 64))
          .join(" "),
      ),
    match: ["sudo pip3 install x", "sudo make install"],
    ignore: ["sudo pip3 list", "make install PREFIX=out"],
  },
  {
    id: "change_registry",
    score: 6,
    title: "Change where packages come from",
    reason: "Every later install would fetch and run code from there.",
    commands: [`${NODE} config? set registry*`, "pip config set *index-url|*trusted-host"],
    match: [
      "npm config set registry https://example.com",
      "pip config set global.index-url https://example.com",
    ],
    ignore: ["npm config get registry"],
  },
  {
    id: "remove_software",
    score: 7,
    title: "Remove software from the machine",
    reason: "Services that depend on it stop, and a purge deletes its data too.",
    commands: [
      `${SYSTEM} remove|purge|autoremove|erase|uninstall|del|rm`,
      "dpkg -r|-P|--remove|--purge",
      "rpm -e|--erase",
      "pacman|yay -R",
      "conda|mamba|micromamba env remove",
    ],
    unless: "--dry-run --simulate",
    match: ["apt purge postgresql", "pacman -Rns x", "brew uninstall x"],
    ignore: ["pip uninstall -y x", "npm uninstall x", "apt list --installed"],
  },
];
