import { inWords } from "../../../text/words";
import { methodOf } from "../behaviours/network";
import { isRemotePath } from "../hosts";
import { clause, type Line, phrase, type Wording } from "./line";

const BODY = "-d --data --data-binary --json --data-raw";

function request(line: Line): string | undefined {
  const { call, words } = line;
  const [host] = call.hosts;
  if (words.length !== 1 || !host) return undefined;
  const files = [
    ...line.values("-T --upload-file --post-file"),
    ...line.values(BODY).flatMap((body) => /^@(.*)/.exec(body)?.[1] ?? []),
    ...line.values("-F --form").flatMap((field) => /^[^=]*=[@<]([^;]*)/.exec(field)?.[1] ?? []),
  ].map((file) => (/^[-.]$/.test(file) ? "what is piped in" : file));
  // A substitution can carry more than the files do.
  if (call.args.some(({ origin }) => origin !== 0)) return undefined;
  const method = methodOf(call) ?? "POST";
  if (files.length > 0) return method === "DELETE" ? undefined : `Upload ${inWords(files)} to ${host}`;
  return `Send a ${method} request to ${words[0]!.replace(/^https?:\/\/(?:[^/]*@)?/, "")}`;
}

function upload(paths: string[]): string | undefined {
  const [sources, destination = ""] = [paths.slice(0, -1), paths.at(-1)];
  if (sources.length === 0 || sources.some(isRemotePath) || !isRemotePath(destination)) return undefined;
  return `Upload ${inWords(sources.map((path) => (path === "." ? "this folder" : path)))} to ${destination}`;
}

function publish(line: Line, registry: string): string {
  const name = line.words[1] ?? line.value("-p --package") ?? "the package in this folder";
  return `Publish ${name} to ${line.value("--registry") ?? registry}${clause("as", line.value("--tag"))}`;
}

export const OUTWARD: Record<string, Wording> = {
  curl: {
    valued: `${BODY} -F --form -T --upload-file -X --request -H --header -u --user -m --max-time`,
    flags: "-s -S -f -L -i -v --silent --fail --location",
    say: request,
  },
  wget: { valued: "--post-file --header", flags: "-q", say: request },
  scp: { byFolder: true, valued: "-i -P", flags: "-r -p -q -C", say: ({ words }) => upload(words) },
  rsync: { byFolder: true, flags: "-a -v -z -r -h -P --progress", say: ({ words }) => upload(words) },
  aws: {
    byFolder: true,
    valued: "--region",
    flags: "--recursive",
    say(line) {
      const [service, verb, ...paths] = line.words;
      if (service !== "s3") return undefined;
      if (verb === "cp" || verb === "sync") return upload(paths);
      if (verb !== "rm") return undefined;
      return phrase`Delete ${line.has("--recursive") ? "everything under " : ""}${paths[0]}`;
    },
  },
  "npm pnpm yarn bun": {
    byFolder: true,
    valued: "--registry --tag --access",
    flags: "-g --global --no-git-checks",
    say(line) {
      const [verb = "", ...names] = line.words;
      if (verb === "publish") return publish(line, "its npm registry");
      if (verb === "unpublish")
        return phrase`Withdraw ${names[0]} from ${line.value("--registry") ?? "its npm registry"}`;
      const installs = /^(?:install|i|add)$/.test(verb) && names.length > 0;
      return installs ? `Install ${inWords(names)} with ${line.program}, for the whole machine` : undefined;
    },
  },
  cargo: {
    byFolder: true,
    valued: "--registry -p --package",
    flags: "--locked",
    say: (line) => (line.words[0] === "publish" ? publish(line, "its crate registry") : undefined),
  },
  twine: {
    valued: "-r --repository --repository-url -u -p",
    say: (line) =>
      `Publish ${inWords(line.words.slice(1))} to ${line.value("-r --repository --repository-url") ?? "its Python package index"}`,
  },
};
