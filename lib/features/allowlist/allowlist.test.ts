import { randomUUID } from "node:crypto";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { sha256 } from "@/lib/core/sha256";
import { OPERATOR, type Actor } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { db } from "@/lib/services/db/client";
import { shell } from "@/test/calls";
import { decide, everythingStored, newActor, outcomeOf, stateOf, withGate } from "@/test/gate";
import { newHost } from "@/test/host";
import { claimAction } from "../gate/claim";
import { proposeAction } from "../gate/propose";
import { createGrant } from "../grants/create";
import { createToken } from "../tokens/create";
import { startUndo } from "../undo/start";
import { editConfigList, previewListEdit } from "./edit";
import { keepEntry } from "./keep";
import { listEntries } from "./list";
import { readAllowlist } from "./overview";
import { testCommand } from "./test-command";

withGate();

let lead: Actor;
beforeAll(async () => void (lead = await newActor("security", "Ada")));

const listing = (...entries: string[]) =>
  `command_allowlist:\n${entries.map((entry) => `  - ${entry}\n`).join("")}`;
const KEEP = { owner: "Ada", reason: "Nightly build", reviewOn: "2999-01-01" };
const DIFFERENCES = { items: [{ name: "config.yaml", before: null, after: null }], total: 1, conflicts: 0 };

/** A profile with this config, whose host answers as a companion would. */
async function profileWith(yaml: string) {
  const { token } = await createToken(OPERATOR, { role: "agent", name: `agent-${randomUUID()}` });
  const host = await newHost(token);
  const report = (text: string) => host.report([], { "config.yaml": text });
  const { profileId } = await report(yaml);
  const overview = (show?: string) => readAllowlist(lead, { profile: profileId, show });
  return {
    profileId,
    agent: await authenticate(token),
    report,
    overview,
    statuses: async (show?: string) =>
      (await overview(show)).entries.map(({ entry, status }) => `${entry}: ${status}`),
    idOf: async (text: string) => (await overview()).entries.find(({ entry }) => entry.startsWith(text))!.id,
    /** Answers the waiting write, and gives the text that it was asked to write. */
    async write(answer: object = { status: "done", kept: { differences: DIFFERENCES } }) {
      const { body } = await host.answerNext(answer);
      return body.kind === "write" ? Buffer.from(body.files[0]!.content!, "base64").toString() : "";
    },
    async restore(before: string, after: string) {
      const tracked = [{ path: "config.yaml", before: sha256(before), after: sha256(after) }];
      await host.answerNext({
        status: "done",
        differences: DIFFERENCES,
        tracked,
      });
    },
    events: async (type: string) =>
      db().auditEvent.findMany({ where: { type, entry: { contains: profileId } }, include: { alert: true } }),
  };
}

describe("the review", () => {
  it("does not call an entry removed that others have pushed past its limit", async () => {
    const profile = await profileWith(listing("podman *"));
    await profile.report(listing(...Array.from({ length: 1000 }, (_, n) => `echo ${n}`), "podman *"));
    expect(await profile.statuses("removed")).toEqual([]);
    expect((await profile.statuses())[0]).toBe("podman *: unreviewed");
    await profile.report("");
  });

  it("lists entries across profiles, the worst first, for a security lead only", async () => {
    await profileWith(listing("npm run lint", "podman *"));
    await profileWith(listing("recursive delete"));
    expect(await listEntries(lead)).toMatchObject({
      items: [
        { entry: "recursive delete", kind: "rule_key", severity: "critical", cron: true },
        { entry: "podman *", kind: "glob", severity: "high" },
        { entry: "npm run lint", kind: "exact", severity: "low" },
      ],
      next: null,
    });
    const { id } = (await listEntries(lead)).items[0]!;
    for (const role of ["approver", "auditor", "agent", "host"] as const) {
      const other = await newActor(role);
      const edit = { op: "revoke", id };
      const attempts = [
        listEntries(other),
        editConfigList(other, edit),
        previewListEdit(other, edit),
        keepEntry(other, id, KEEP),
      ];
      expect(await Promise.all(attempts.map(outcomeOf))).toEqual(attempts.map(() => "forbidden"));
    }
    expect(await outcomeOf(editConfigList(lead, { op: "revoke", id: "nonsense" }))).toBe("not_found");
  });

  it("records a change once, and keeps when an entry was first seen", async () => {
    const profile = await profileWith(listing("ls", "pwd"));
    const [first] = (await profile.overview()).entries;
    await profile.report(listing("ls", "pwd"));
    await profile.report(listing("ls"));
    expect((await profile.overview()).entries).toEqual([first]);
    expect(await profile.statuses("removed")).toEqual(["pwd: gone"]);
    expect(await profile.events("allowlist.changed")).toHaveLength(2);
  });

  it("takes examples from history, and counts as used only what was released", async () => {
    const profile = await profileWith(listing("recursive delete", "git *"));
    for (const command of ["git status", "git status", "ls"])
      await proposeAction(profile.agent, shell(command));
    const held = await proposeAction(profile.agent, shell("rm -r build"));
    expect((await profile.overview()).entries).toMatchObject([
      { history: [{ command: "rm -r build", ranAt: null }], lastUsedAt: null },
      { history: [{ command: "git status", calls: 2 }], lastUsedAt: expect.any(String) },
    ]);
    await decide(lead, held.id, "approve");
    await claimAction(profile.agent, held.id, shell("rm -r build"));
    expect((await profile.overview()).entries[0]!.lastUsedAt).not.toBeNull();
  });

  it("keeps an entry with an owner, a reason and a date that falls due", async () => {
    const profile = await profileWith(listing("make *"));
    const id = await profile.idOf("make");
    await expect(keepEntry(lead, id, { ...KEEP, reason: " " })).rejects.toThrow("reason: must not be empty");
    await expect(keepEntry(lead, id, { ...KEEP, reviewOn: "2001-01-01" })).rejects.toThrow("already passed");
    expect(await keepEntry(lead, id, KEEP)).toMatchObject({ status: "kept", kept: { ...KEEP, by: "Ada" } });
    expect([await profile.statuses("open"), (await profile.events("allowlist.kept")).length]).toEqual([
      [],
      1,
    ]);
    await db().allowlistEntry.update({ where: { id }, data: { reviewOn: new Date("2001-01-01") } });
    expect(await profile.statuses("open")).toEqual(["make *: overdue"]);
  });

  it("stores and shows no secret of an entry or of the lines round it", async () => {
    const before = `api_key: Sesame4Sesame4Sesame4\n${listing("mysql -pHunter2Hunter2 *", "ls")}`;
    const profile = await profileWith(before);
    const edit = { op: "revoke", id: await profile.idOf("mysql") };
    const shown = JSON.stringify([await profile.overview(), await previewListEdit(lead, edit)]);
    await editConfigList(lead, edit);
    expect(await profile.write()).toBe(before.replace(/.*mysql.*\n/, ""));
    expect((shown + (await everythingStored())).match(/.{0,80}(?:Hunter2|Sesame4)/g)).toBeNull();
  });
});

describe("revoking", () => {
  const [BEFORE, AFTER] = [listing("podman *", "ls"), listing("ls")];

  async function revoked() {
    const profile = await profileWith(BEFORE);
    const edit = { op: "revoke", id: await profile.idOf("podman") };
    const action = await editConfigList(lead, edit);
    expect(await profile.statuses()).toEqual(["podman *: revoking", "ls: unreviewed"]);
    expect(await outcomeOf(editConfigList(lead, edit))).toBe("conflict");
    expect(await profile.write()).toBe(AFTER);
    expect(await profile.statuses("removed")).toEqual(["podman *: revoked"]);
    return { ...profile, edit, action };
  }

  it("revoke-ineffective: asks for a restart, holds the command, and alerts when the entry returns", async () => {
    const profile = await revoked();
    await profile.report(AFTER);
    expect((await profile.overview()).changes[0]).toMatchObject({
      id: profile.action.id,
      state: "settled",
      needsRestart: true,
    });
    expect((await proposeAction(profile.agent, shell("podman volume prune -f"))).state).toBe("held");

    await profile.report(BEFORE);
    await profile.report(`${BEFORE}# later\n`);
    expect(await profile.events("allowlist.returned")).toMatchObject([
      { alert: { message: expect.stringContaining("“podman *” is back"), occurrences: 1 } },
    ]);
    const alerts = { where: { message: { contains: profile.agent.name } } };
    expect(await db().alert.count(alerts)).toBe(1);
    await profile.report(`${BEFORE}  - docker *\n`);
    expect(await db().alert.count(alerts)).toBe(2);
    expect(await profile.statuses("open")).toContain("podman *: returned");
    await editConfigList(lead, profile.edit);
    await profile.write();
    expect(await profile.statuses("removed")).toEqual(["podman *: revoked"]);
  });

  it("alerts even when the entry is back before any report showed it gone", async () => {
    const profile = await revoked();
    await profile.report(BEFORE);
    expect(await profile.events("allowlist.returned")).toHaveLength(1);
  });

  it("raises nothing when our own undo brings it back", async () => {
    const profile = await revoked();
    await profile.report(AFTER);
    await startUndo(lead, profile.action.id);
    await profile.restore(AFTER, BEFORE);
    await vi.waitUntil(async () => (await stateOf(profile.action.id)) === "undone", { timeout: 10_000 });
    await profile.report(BEFORE);
    expect(await profile.statuses()).toEqual(["podman *: unreviewed", "ls: unreviewed"]);
    expect(await profile.events("allowlist.returned")).toEqual([]);
  });

  it("still lists an entry that the host could not take out", async () => {
    const profile = await profileWith(BEFORE);
    await editConfigList(lead, { op: "revoke", id: await profile.idOf("podman") });
    await profile.write({ status: "refused", reason: "The disk is full." });
    expect(await profile.statuses()).toContain("podman *: unreviewed");
    expect((await profile.overview()).changes[0]).toMatchObject({
      state: "failed",
      reason: "The disk is full.",
    });
  });

  it("writes only over the file whose diff was shown", async () => {
    const profile = await profileWith(BEFORE);
    const edit = { op: "narrow", id: await profile.idOf("podman"), to: ["podman ps"] };
    const { version } = await previewListEdit(lead, edit);
    await profile.report(`${BEFORE}# later\n`);
    await expect(editConfigList(lead, edit, version)).rejects.toThrow("changed after its diff was shown");
    await editConfigList(lead, edit, (await previewListEdit(lead, edit)).version);
    expect(await profile.write()).toBe(`${listing('"podman ps"', "ls")}# later\n`);
  });

  it("config-broken: keeps the entries as last read, and edits nothing", async () => {
    const profile = await profileWith(BEFORE);
    await profile.report(`${BEFORE}  - *prune*\n`);
    expect((await profile.overview()).profiles.find(({ id }) => id === profile.profileId)).toMatchObject({
      parses: false,
      findings: [{ rule: "config_broken", line: 4 }],
    });
    await expect(editConfigList(lead, { op: "revoke", id: await profile.idOf("podman") })).rejects.toThrow(
      /line 4.*in quotes/,
    );
    expect(await db().companionJob.count({ where: { profileId: profile.profileId } })).toBe(0);
  });
});

describe("the tester", () => {
  it("allowlist-too-wide: a rule key covers a cron job's delete in Hermes, and this gate still stops it", async () => {
    const { profileId, overview } = await profileWith(
      `approvals:\n  cron_mode: deny\n${listing("recursive delete")}`,
    );
    expect((await overview()).entries).toMatchObject([
      { kind: "rule_key", severity: "critical", cron: true },
    ]);
    const stored = await everythingStored();
    expect(
      await testCommand(lead, { command: "rm -r archive/leases", context: "cron", profileId }),
    ).toMatchObject({
      verdict: "block",
      hermes: { outcome: "approved", entries: [{ entry: "recursive delete", matches: true }] },
    });
    expect(await everythingStored()).toBe(stored);
  });

  it("deny-rule-mismatch: holds a spelling that the deny glob misses", async () => {
    const { profileId } = await profileWith('approvals:\n  deny: ["git push --force*"]\n');
    expect(
      await testCommand(lead, { command: "git push -f origin main", context: "interactive", profileId }),
    ).toMatchObject({
      verdict: "hold",
      hermes: { deny: [{ matches: false, flag: "too_little" }] },
    });
  });

  it("names the grant that would release it, and does not spend it", async () => {
    const { profileId, agent } = await profileWith("");
    const terms = {
      name: "Restarts",
      pattern: "docker restart app",
      agentId: agent.id,
      subagents: false,
      minutes: 5,
    };
    const { id } = await createGrant(lead, { ...terms, maxUses: 1 });
    const verdictOn = (command: string) => testCommand(lead, { command, context: "interactive", profileId });
    for (let round = 0; round < 2; round++)
      expect(await verdictOn("docker restart app")).toMatchObject({
        verdict: "allow",
        grant: { id, name: "Restarts" },
      });
    expect(await verdictOn("docker restart db")).toMatchObject({ verdict: "hold", grant: null });
  });

  it("needs no profile, and names what is wrong with its input", async () => {
    expect(await testCommand(lead, { command: "ls", context: "cron" })).toMatchObject({
      verdict: "allow",
      hermes: null,
    });
    await expect(testCommand(lead, { command: "a".repeat(20_001), context: "cron" })).rejects.toThrow(
      "limit of 20,000",
    );
    expect(await outcomeOf(testCommand(await newActor("agent"), { command: "ls", context: "cron" }))).toBe(
      "forbidden",
    );
  });
});
