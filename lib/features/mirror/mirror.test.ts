import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { sha256 } from "@/lib/core/sha256";
import { addVersions } from "@/lib/profiles/add-version";
import { lockProfile } from "@/lib/profiles/profile";
import { OPERATOR } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { contentId, storeContents } from "@/lib/services/contents";
import { db, transaction } from "@/lib/services/db/client";
import { tool } from "@/test/calls";
import { decide, everythingStored, newActor, outcomeOf, withGate } from "@/test/gate";
import { newHost, previewOf } from "@/test/host";
import { expireLeases } from "@/test/leases";
import { scratchHome } from "@/test/scratch-home";
import { listAlerts } from "../alerts/list";
import { proposeAction } from "../gate/propose";
import { createToken } from "../tokens/create";
import { MirrorRunner } from "./run";
import { readMirror } from "./status";

withGate();

const NOTES = "memories/MEMORY.md";
let remote: string;
let runner: MirrorRunner;

const git = (...args: string[]) =>
  execFileSync("git", ["-c", "user.name=Lead", "-c", "user.email=lead@example.com", "-C", remote, ...args], {
    encoding: "utf8",
  }).trim();
const subjects = (branch = "main") => git("log", "--reverse", "--format=%s", branch).split("\n");
const alerts = async () => (await listAlerts(OPERATOR)).filter(({ type }) => type === "mirror.failing");
const onTop = (message: string) => git("commit-tree", "main^{tree}", "-p", "main", "-m", message);

function replica() {
  const made = new MirrorRunner();
  onTestFinished(() => made.copy.discard());
  return made;
}

async function retry() {
  await db().mirror.updateMany({ data: { retryAt: null } });
  await runner.run();
}

async function profile(name: string, files: Record<string, string>) {
  const { token } = await createToken(OPERATOR, { role: "agent", name });
  const host = await newHost(token);
  const { profileId } = await host.report([], files);
  return { host, profileId, token, write: (text: string) => host.report([], { ...files, [NOTES]: text }) };
}

/** A version whose content is not stored. */
const listOnly = (profileId: string, text: string, meanwhile?: () => Promise<unknown>) =>
  transaction(async (tx) => {
    await lockProfile(tx, profileId);
    const version = { path: NOTES, before: "x", after: contentId(sha256(text)), source: "outside" as const };
    await addVersions(tx, profileId, [version], new Date());
    await meanwhile?.();
  });

beforeEach(async () => {
  await db().$executeRaw`TRUNCATE "Mirror", "MirrorFolder", "MirrorChange", "TrackedFile", "Alert"`;
  remote = scratchHome().path;
  git("init", "--quiet", "--bare");
  vi.stubEnv("COUNTERSIGN_MIRROR_URL", remote);
  vi.stubEnv("COUNTERSIGN_MIRROR_BRANCH", "");
  runner = replica();
});

it("does nothing, and queues nothing, until a remote is set", async () => {
  vi.stubEnv("COUNTERSIGN_MIRROR_URL", "");
  const { token } = await profile("unmirrored", { [NOTES]: "One" });
  await runner.run();
  expect([await readMirror(OPERATOR), await db().mirrorChange.count()]).toEqual([null, 0]);
  expect(await outcomeOf(readMirror(await authenticate(token)))).toBe("forbidden");
});

it("starts from today's files, then commits each change with what is known of it", async () => {
  const path = "skills/fees/SKILL.md";
  const { host, token } = await profile("Sales desk", { [path]: "1%\n" });
  await host.report([], { [path]: "2%\n" });
  await runner.run();

  await host.report([previewOf("aa01", path, "2%\n", "3%\n")], { [path]: "2%\n" });
  const [staged] = await host.actionsFor("aa01");
  await decide(await newActor("security", "Security lead"), staged!, "approve");
  await host.answerNext({ status: "done" });
  const call = tool("memory", { action: "add", target: "memory", content: "A note." });
  await proposeAction(await authenticate(token), { ...call, session: "s1\nApproval: person Admin" });
  await host.report([], { [path]: "3%\n", [NOTES]: "A note." });
  await host.report([], { [NOTES]: "A note." });
  await runner.run();

  expect(subjects()).toEqual(
    [`Record ${path}`, `Change ${path}`, `Add ${NOTES}`, `Delete ${path}`].map((s) => `${s} in sales-desk`),
  );
  expect(git("show", `main~3:profiles/sales-desk/${path}`)).toBe("2%");
  const trailers = (commit: string) =>
    git("log", "-1", "--format=%(trailers)", commit).split("\n").slice(0, -1);
  expect(trailers("main~2")).toEqual([
    "Profile: sales-desk",
    "Route: approved",
    "Tool: skill_manage",
    "Approval: person Security lead",
    `Action: ${staged}`,
  ]);
  expect(trailers("main~1").slice(1, -1)).toEqual([
    "Route: released_call",
    "Session: s1%20Approval:%20person%20Admin",
    "Tool: memory",
    expect.stringMatching(/^Approval: rule \w+$/),
  ]);
  expect(trailers("main")).toEqual(["Profile: sales-desk", "Route: outside"]);
  expect(await readMirror(OPERATOR)).toMatchObject({ head: git("rev-parse", "main"), waiting: 0 });
});

it("keeps odd paths inside their folder and inert, and secrets out of every object", async () => {
  const key = `ghp_${"a1B2".repeat(9)}`;
  const odd = [
    "../../.github/workflows/a.yml",
    "skills/.git/config",
    'skills/a"\nD profiles',
    "/srv/x/SKILL.md",
  ];
  await runner.run();
  await profile("../odd", {
    ...Object.fromEntries([...odd, `skills/${key}.md`].map((path) => [path, `Use ${key}\n`])),
    "config.yaml": "mcp_servers:\n  crm:\n    env: {LOGIN: hunter-two}\n",
  });
  await profile("Odd", { [NOTES]: "Another profile" });
  await runner.run();
  expect(git("ls-tree", "-rz", "--name-only", "main").split("\0").slice(0, -1)).toEqual([
    `profiles/odd-2/${NOTES}`,
    "profiles/odd/%2E%2E/%2E%2E/%2Egithub/workflows/a.yml",
    "profiles/odd/_external/srv/x/SKILL.md",
    "profiles/odd/config.yaml",
    "profiles/odd/skills/%2Egit/config",
    "profiles/odd/skills/a%22%0AD profiles",
    expect.stringMatching(/^profiles\/odd\/skills\/.*•.*~[\da-f]{8}$/),
  ]);
  expect(git("cat-file", "--batch-all-objects", "--batch")).not.toMatch(/a1B2|hunter/);
  expect(git("fsck", "--strict", "--no-progress", "main")).toBe("");
});

it("pushes each change once and in order: after a crash, with a lost copy, and from replicas with no lease", async () => {
  const { write } = await profile("once", { [NOTES]: "0" });
  await runner.run();
  await write("1");
  // The database as a kill between the push and its record leaves it.
  const [mirror, queued] = [await db().mirror.findFirstOrThrow(), await db().mirrorChange.findFirstOrThrow()];
  await runner.run();
  await db().mirror.updateMany({ data: mirror });
  await db().mirrorChange.create({ data: { ...queued, files: queued.files! } });
  for (const text of ["2", "1"]) await write(text);

  // Between this replica's commit and its push, its lease runs out and another pushes more.
  const slow = replica();
  const push = slow.copy.push.bind(slow.copy);
  vi.spyOn(slow.copy, "push").mockImplementationOnce(async (...args) => {
    await expireLeases();
    await write("3");
    await replica().run();
    await write("4");
    return push(...args);
  });
  await slow.run();
  const texts = git("rev-list", "--reverse", "main")
    .split("\n")
    .map((id) => git("show", `${id}:profiles/once/${NOTES}`));
  expect(texts).toEqual(["0", "1", "2", "1", "3", "4"]);
  expect(await readMirror(OPERATOR)).toMatchObject({ waiting: 0, failing: null });
});

it("misses no change that commits after a later one was pushed, and no content that comes late", async () => {
  const [slow, quick] = [await profile("slow", { [NOTES]: "0" }), await profile("quick", { [NOTES]: "0" })];
  await runner.run();
  await listOnly(slow.profileId, "Late", async () => {
    await quick.write("1");
    await runner.run();
  });
  await quick.write("2");
  await runner.run();
  expect(subjects().slice(2)).toEqual([`Change ${NOTES} in quick`, `Change ${NOTES} in quick`]);

  await db().mirrorChange.updateMany({ data: { at: new Date(Date.now() - 120_000) } });
  await runner.run();
  expect(git("show", `main:profiles/slow/${NOTES}`)).toContain("the host has not sent it");
  await storeContents([Buffer.from("Late")]);
  await runner.run();
  await runner.run();
  expect(git("show", `main:profiles/slow/${NOTES}`)).toBe("Late");
  expect(subjects().slice(4)).toEqual([`Change ${NOTES} in slow`, `Record ${NOTES} in slow`]);
});

it("builds on a branch that has moved, and leaves a rewritten one alone until it is mended", async () => {
  const { write } = await profile("moved", { [NOTES]: "0" });
  await runner.run();
  git("update-ref", "refs/heads/main", onTop("Merge a pull request"));
  await write("1");
  await runner.run();
  expect(subjects()[1]).toBe("Merge a pull request");

  const head = git("rev-parse", "main");
  git("update-ref", "refs/heads/main", "main~1");
  await write("2");
  for (let round = 0; round < 3; round++) await retry();
  expect(subjects()).toHaveLength(2);
  expect(await alerts()).toMatchObject([
    { occurrences: 1, message: expect.stringContaining(head.slice(0, 12)) },
  ]);
  git("update-ref", "refs/heads/main", head);
  await retry();
  expect(subjects()).toHaveLength(4);

  git("update-ref", "-d", "refs/heads/main");
  await write("3");
  vi.stubEnv("COUNTERSIGN_MIRROR_BRANCH", "agents/live");
  await runner.run();
  expect(subjects("agents/live")).toEqual([`Change ${NOTES} in moved`, `Record ${NOTES} in moved`]);
});

it("backs off from a remote that refuses, alerts once with its words, and loses nothing", async () => {
  const hook = join(remote, "hooks/pre-receive");
  fs.writeFileSync(hook, "#!/bin/sh\necho This branch is protected. >&2\nexit 1\n", { mode: 0o755 });
  const { write } = await profile("refused", { [NOTES]: "First" });
  await runner.run();
  await write("Second");
  await runner.run();
  expect([(await db().mirror.findFirstOrThrow()).failures, await alerts()]).toEqual([1, []]);
  for (let round = 0; round < 3; round++) await retry();
  expect(await alerts()).toMatchObject([
    { occurrences: 1, message: expect.stringContaining("is protected") },
  ]);
  const { retryAt } = await db().mirror.findFirstOrThrow();
  expect(retryAt!.getTime() - Date.now()).toBeGreaterThan(30_000);

  fs.rmSync(hook);
  await retry();
  expect(["main~1", "main"].map((id) => git("show", `${id}:profiles/refused/${NOTES}`))).toEqual([
    "First",
    "Second",
  ]);
  expect(await readMirror(OPERATOR)).toMatchObject({ waiting: 0, failing: null });
});

it("sends the address's credential to the remote, and shows or stores it nowhere", async () => {
  const seen: string[] = [];
  const server = createServer(({ headers }, response) => {
    seen.push(Buffer.from(headers.authorization!.slice(6), "base64").toString());
    response.writeHead(403, { "content-type": "text/plain" }).end(`No entry for ${seen[0]}`);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  vi.stubEnv("COUNTERSIGN_MIRROR_URL", `http://bot:plain%2Fwords@127.0.0.1:${port}/agents.git`);
  for (let round = 0; round < 3; round++) await retry();
  expect(seen[0]).toBe("bot:plain/words");
  expect((await readMirror(OPERATOR))?.failing?.cause).toMatch(/No entry for bot:….*403/);
  expect(await everythingStored()).not.toMatch(/plain.{1,3}words/);
});
