// What the evidence thread answers about a call.
import { isAbsolute, join, resolve } from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { z } from "zod";
import { proposalSchema } from "@/lib/core/api/actions";
import { isLocalBackend } from "@/lib/core/evidence/sent";
import { textIn } from "@/lib/core/json/values";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import type { Call } from "@/lib/core/risk/types";
import type { CompanionFolder } from "@/lib/host/companion/folder";
import { sinceLastUndo } from "@/lib/host/companion/last-undo";
import { DOWNLOADS_FILE, EXPORTS_FILE, SESSIONS_FILE } from "@/lib/host/companion/names";
import { projectAsCalled, surroundingsOf } from "@/lib/host/companion/projects";
import { Downloads, downloadsSchema } from "@/lib/host/evidence/downloads";
import { Exports, exportsSchema } from "@/lib/host/evidence/exports";
import { gather, toSend } from "@/lib/host/evidence/gather";
import { Sessions, sessionsSchema } from "@/lib/host/evidence/sessions";
import { orUndefined, readJson, writeWhole } from "@/lib/host/files";
import { understood } from "../listen";
import type { Looked } from "../protocol";
import type { FromThread, Project, ProjectCovered } from "./start-thread";

/** Within the five seconds that an adapter waits. */
const COVER_MS = 3000;
const COVERED_FOR_MS = 60_000;
const MOST_PROJECTS = 1000;
const WARM_UP_ROUNDS = 30;
const WARM_UP = [
  "git status --short && grep -rn TODO src | head -20",
  "cd src && for f in *.txt; do sed -n 1,20p $f > /dev/null; done; rm -f notes.tmp",
  `python3 -c 'import os; print(os.listdir("."))'`,
  `node -e 'console.log(require("fs").readdirSync("."))'`,
];

const folder = workerData as CompanionFolder;
const tellMain = (message: FromThread): void => parentPort!.postMessage(message);
const requestSchema = z.object({ agent: z.string(), call: proposalSchema });

/** What a file held when the companion started, and the way to write it again, which comes after the answer. */
function kept<Entry>(name: string, schema: z.ZodType<Entry[]>): [Entry[], (entries: Entry[]) => void] {
  const file = join(folder.path, name);
  const write = (entries: Entry[]): void =>
    writeWhole(file, JSON.stringify(entries), { ...folder.owner, mode: 0o600 }, false);
  // On a full disk it goes on from memory.
  return [
    orUndefined(() => readJson(file, schema)) ?? [],
    (entries) => setImmediate(orUndefined, () => write(entries)),
  ];
}

const sessions = new Sessions(...kept(SESSIONS_FILE, sessionsSchema));
const downloads = new Downloads(...kept(DOWNLOADS_FILE, downloadsSchema));
const exported = new Exports(...kept(EXPORTS_FILE, exportsSchema));

interface Cover {
  askedAt: number;
  /** Undefined until the main thread has answered. */
  isServed?: boolean;
  answered: Promise<void>;
  /** By working folder. None for the home or a system folder. */
  projects: Map<string, string | undefined>;
}

const covers = new Map<string, Cover>();
const waiting = new Map<number, (isServed: boolean) => void>();
let lastId = 0;
parentPort!.on("message", ({ id, isServed }: ProjectCovered) => {
  waiting.get(id)?.(isServed);
  waiting.delete(id);
});

/** Has the main thread make the call's folder a project, which undo covers. It is told again once a minute. */
function cover(project: Project): Cover {
  const key = `${project.agent}\n${project.cwd}`;
  const earlier = covers.get(key);
  if (earlier && earlier.isServed !== false && performance.now() - earlier.askedAt < COVERED_FOR_MS)
    return earlier;
  const id = ++lastId;
  const asked: Cover = {
    askedAt: performance.now(),
    projects: new Map(),
    isServed: earlier?.isServed || undefined,
    answered: new Promise((done) => waiting.set(id, (isServed) => ((asked.isServed = isServed), done()))),
  };
  if (covers.size >= MOST_PROJECTS) covers.clear();
  covers.set(key, asked);
  tellMain({ id, ...project });
  return asked;
}

function folderOf({ tool, args, cwd, backend }: Call): string | undefined {
  const workdir = tool === "terminal" ? textIn(args.workdir) : undefined;
  if (!isLocalBackend(backend) || ![workdir, cwd].some((path) => path && isAbsolute(path))) return undefined;
  return resolve(cwd ?? "/", workdir ?? ".");
}

function workspaceOf(
  { agent, call }: z.output<typeof requestSchema>,
  { projects }: Cover,
): string | undefined {
  const { cwd, session, backend } = call;
  if (!cwd || !isLocalBackend(backend)) return undefined;
  if (!projects.has(cwd))
    projects.set(
      cwd,
      orUndefined(() => projectAsCalled(cwd, surroundingsOf(folder))),
    );
  const own = projects.get(cwd);
  return own && session ? sessions.workspace(agent, session, resolve(cwd), own) : own;
}

export async function answer(message: unknown): Promise<Looked> {
  const { agent, call } = understood(requestSchema, message);
  const covered = cover({ agent, cwd: folderOf(call) });
  const since = call.session
    ? sinceLastUndo(folder, sessions.since(agent, call.session, call.parentSession))
    : undefined;
  const [session, parent] = [call.session, call.parentSession].map((each) => each && `${agent}\n${each}`);
  const exports = session ? exported.of(session, parent) : undefined;
  const workspace = workspaceOf({ agent, call }, covered);
  const seen = gather(call, { since, workspace, downloads, exports });
  // A change's snapshot needs its project to be known, and the console to know of this companion.
  if (covered.isServed === undefined && !(seen ?? assess(call, DEFAULT_POLICY)).readOnly)
    await Promise.race([covered.answered, sleep(COVER_MS, undefined, { ref: false })]);
  return { companionDown: covered.isServed === false || undefined, ...(seen && toSend(seen.gathered, call)) };
}

/** Has the rules compiled, and gives way to each call. */
export async function warmUp(): Promise<void> {
  for (let round = 0; round < WARM_UP_ROUNDS; round++)
    for (const command of WARM_UP) {
      await nextTurn();
      assess({ tool: "terminal", args: { command } }, DEFAULT_POLICY);
    }
}
