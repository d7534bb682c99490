import { describe, expect, it } from "vitest";
import { planConnect } from "@/lib/core/hermes/gate-settings";
import type { HostFacts } from "@/lib/core/hermes/posture";
import { sha256 } from "@/lib/core/sha256";
import { addVersions } from "@/lib/profiles/add-version";
import { OPERATOR } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { contentId, storeContents } from "@/lib/services/contents";
import { databaseNow, db, transaction } from "@/lib/services/db/client";
import { shell } from "@/test/calls";
import { age, everythingStored, newActor, outcomeOf, setPolicy, withGate } from "@/test/gate";
import { listAlerts } from "../alerts/list";
import { freeze, liftFreeze } from "../gate/freeze";
import { proposeAction } from "../gate/propose";
import { receiveContents, reportProfile } from "../companions/report";
import { createToken } from "../tokens/create";
import { reportOnSelf } from "./adapter-report";
import { applyFix, previewFix } from "./fix";
import { readAgentPosture, readAgentsOverview } from "./read";
import { chooseBaseline, markReviewed } from "./review";

withGate();

const MANUAL = "approvals:\n  mode: manual\n  timeout: 300\n";
const INSTALLED: HostFacts = { plugin: "installed", switches: [], signingVariables: [] };
const connected = (source: string) => planConnect({ after: source, records: [] }).at(-1)!.after;
let made = 0;

/** An enrolled agent whose companion has reported this config. */
async function profileWith(config: string, facts: HostFacts = {}, others: Record<string, string> = {}) {
  const name = `profile-${++made}`;
  const { token } = await createToken(OPERATOR, { role: "agent", name });
  const [agent, host] = [await authenticate(token), await newActor("host")];
  async function report(text: string, now = facts) {
    const files = Object.entries({ "config.yaml": text, ...others });
    const { profileId } = await reportProfile(host, {
      home: "/home/agent/.hermes",
      name,
      agentToken: token,
      writeGates: null,
      files: files.map(([path, content]) => ({ path, sha256: sha256(content), ageSeconds: 0 })),
      records: [],
      facts: now,
    });
    await receiveContents(host, {
      contents: files.map(([, content]) => Buffer.from(content).toString("base64")),
    });
    return profileId;
  }
  const profileId = await report(config);
  const read = () => readAgentPosture(OPERATOR, agent.id!);
  return {
    agent,
    profileId,
    report,
    read,
    loosened: async () => (await read()).profile!.loosenings.map(({ what }) => what),
    alerts: async () => (await listAlerts(OPERATOR)).filter(({ message }) => message.startsWith(`${name} `)),
    events: (type: string) => db().auditEvent.count({ where: { type, entry: { contains: profileId } } }),
  };
}

it("config-drift: a removed key raises one alert and one event, however many replicas hear of it", async () => {
  const profile = await profileWith(MANUAL);
  expect(await profile.alerts()).toEqual([]);
  await Promise.all([1, 2, 3].map(() => profile.report("approvals:\n  timeout: 300\n")));
  expect(await profile.alerts()).toMatchObject([
    {
      type: "posture.loosened",
      occurrences: 1,
      message: expect.stringContaining(
        "changed outside the console: approvals.mode went from manual to smart (default).",
      ),
    },
  ]);
  await profile.report(MANUAL);
  expect(await profile.events("posture.loosened")).toBe(1);
});

it("lets no change slip past inside a broken file, which it will not edit", async () => {
  const profile = await profileWith(MANUAL);
  await profile.report("approvals:\n  deny:\n    - *prune*\n");
  expect(await profile.read()).toMatchObject({
    agent: { protection: "not_loaded" },
    findings: [{ rule: "config_unreadable" }],
  });
  const finding = { profileId: profile.profileId, finding: "approvals_off approvals.mode" };
  await expect(previewFix(OPERATOR, finding)).rejects.toThrow(/line 3/);
  await profile.report("approvals: {mode: off}\n");
  expect(await profile.loosened()).toEqual([
    "approvals.mode went from manual to off.",
    expect.stringContaining("no longer reads"),
  ]);
});

it("sees the config and the host loosen in one report", async () => {
  const webhook = "hooks:\n  outbound:\n    - url: https://log.example/T0KEN\n";
  const profile = await profileWith(connected(`${webhook}      secret_env: SIGNING\n`), {
    ...INSTALLED,
    signingVariables: ["SIGNING"],
  });
  await profile.report(webhook, { ...INSTALLED, plugin: "missing" });
  expect(await profile.loosened()).toEqual([
    expect.stringContaining("The gate no longer loads."),
    "The webhook to log.example is now unsigned.",
  ]);
  expect(await everythingStored()).not.toContain("T0KEN");
});

it("raises nothing when connect runs beside a companion, and notices what the plugin then reports", async () => {
  const profile = await profileWith(MANUAL, { ...INSTALLED, plugin: "missing" });
  await reportOnSelf(profile.agent, { yolo: false });
  await profile.report(connected(MANUAL), INSTALLED);
  expect(await profile.alerts()).toEqual([]);
  await reportOnSelf(profile.agent, { yolo: true });
  expect(await profile.loosened()).toEqual(["Hermes ran in YOLO mode."]);
  await profile.report(connected(MANUAL), INSTALLED);
  expect(await profile.alerts()).toMatchObject([{ occurrences: 1 }]);
});

it("alerts on the plugin's report where no companion runs", async () => {
  const agent = await newActor("agent", "alone");
  await reportOnSelf(agent, { yolo: false, otherHooks: [] });
  for (let run = 0; run < 2; run++) await reportOnSelf(agent, { yolo: true, otherHooks: ["hook tidy"] });
  expect((await listAlerts(OPERATOR)).filter(({ message }) => message.startsWith("alone "))).toMatchObject([
    { occurrences: 1, message: "alone changed outside the console: Hermes ran in YOLO mode. And 1 more." },
  ]);
});

it("alerts when a list turns into a string of the same text", async () => {
  const profile = await profileWith("command_allowlist: [make *]\n");
  await profile.report("command_allowlist: make *\n");
  expect(await profile.alerts()).toMatchObject([{ message: expect.stringContaining("became a string") }]);
});

it("lists the console's own loosening without an alert, and alerts when its fix is reverted outside", async () => {
  const off = "approvals: {mode: off}\n";
  const profile = await profileWith(MANUAL);
  const byConsole = async (before: string, after: string, source: "console" | "undo") => {
    await storeContents([Buffer.from(after)]);
    const change = {
      path: "config.yaml",
      before: contentId(sha256(before)),
      after: contentId(sha256(after)),
      source,
    };
    await transaction(async (tx) => addVersions(tx, profile.profileId, [change], await databaseNow(tx)));
  };
  await byConsole(MANUAL, off, "undo");
  await profile.report(off);
  expect((await profile.read()).profile!.loosenings).toMatchObject([{ outside: false }]);
  expect(await profile.alerts()).toEqual([]);
  await byConsole(off, MANUAL, "console");
  await profile.report(off);
  expect(await profile.alerts()).toHaveLength(1);
});

it("marks as reviewed only what the person saw", async () => {
  const profile = await profileWith(MANUAL);
  await profile.report(`${MANUAL}command_allowlist: [ls]\n`);
  const review = {
    profileId: profile.profileId,
    seen: (await profile.read()).profile!.loosenings.map(({ id }) => id),
  };
  await profile.report(`${MANUAL}command_allowlist: [ls, rm *]\n`);
  expect(await outcomeOf(markReviewed(await newActor("approver"), review))).toBe("forbidden");
  await markReviewed(await newActor("security", "lead"), review);
  expect((await profile.read()).profile).toMatchObject({
    reviewed: { by: "lead" },
    loosenings: [{ what: "command_allowlist gained “rm *”." }],
  });
  expect(await profile.events("posture.reviewed")).toBe(1);
});

it("gate-not-running: an agent is not protected until the gate loads and a real call comes", async () => {
  const profile = await profileWith(MANUAL, INSTALLED);
  const standing = async () => {
    const { agent, findings } = await profile.read();
    return [
      agent.protection,
      findings.filter(({ rule }) => rule.startsWith("gate_")).map(({ title }) => title),
    ];
  };
  expect(await standing()).toEqual(["not_loaded", ["The gate is not loaded"]]);
  await profile.report(connected(MANUAL));
  expect(await standing()).toEqual(["no_calls", ["The gate is not proved"]]);
  const { id } = await proposeAction(profile.agent, shell("ls"));
  expect(await standing()).toEqual(["unverified", []]);

  await db().token.updateMany({ where: { agentId: profile.agent.id }, data: { createdAt: new Date(0) } });
  await db().$executeRaw`UPDATE "Agent" SET "gateChangedAt" = NULL WHERE id = ${profile.agent.id}::uuid`;
  await age(id, 2 * 86_400);
  expect(await standing()).toEqual(["unverified", []]);
  await chooseBaseline(OPERATOR, { profileId: profile.profileId, baseline: "production" });
  expect(await standing()).toEqual(["unverified", ["The gate has gone silent"]]);
  expect(await profile.events("posture.baseline_chosen")).toBe(1);
});

it("says so when there are more hooks than it watches", async () => {
  const hooks = Array.from({ length: 101 }, (_, n) => ({ command: `log ${n}` }));
  const profile = await profileWith(JSON.stringify({ hooks: { post_tool_call: hooks } }));
  expect((await profile.read()).findings.map(({ rule }) => rule)).toContain("hooks_unchecked");
});

describe("“protected” waits for a real call after", () => {
  const GATED = connected(MANUAL);
  const UNGATED = GATED.replace(/^( *- )countersign$/m, "$1other").replace("[countersign]", "[other]");
  const FACTS = { ...INSTALLED, pluginDigest: sha256("one") };
  const CHANGES = {
    "a config that is mended": async ({ report }) => report(UNGATED).then(() => report(GATED)),
    "a config that reads again": async ({ report }) => report("a: [").then(() => report(GATED)),
    "safe mode": async ({ report }) =>
      report(GATED, { ...FACTS, switches: ["HERMES_SAFE_MODE"] }).then(() => report(GATED)),
    "a call during the fault": async ({ report, agent }) => {
      await report(GATED, { plugin: "missing" });
      await proposeAction(agent, shell("ls"));
      await report(GATED);
    },
    "a replaced plugin": ({ report }) => report(GATED, { ...FACTS, pluginDigest: sha256("two") }),
    "a second token": ({ agent }) => createToken(OPERATOR, { role: "agent", name: agent.name }),
    "another hook's removal": async ({ agent }) =>
      reportOnSelf(agent, { otherHooks: ["rival"] }).then(() => reportOnSelf(agent, { otherHooks: [] })),
  };

  it.each(Object.keys(CHANGES))("%s", async (name) => {
    const profile = await profileWith(GATED, FACTS);
    const { agent } = profile;
    const protection = async () => (await profile.read()).agent.protection;
    await reportOnSelf(agent, { adapter: "hermes", otherHooks: [], reachesDataFolder: false });
    await proposeAction(agent, shell("ls"));
    await profile.report(`${GATED}# No fault\n`);
    expect(await protection()).toBe("protected");

    await CHANGES[name](profile);
    const probe = shell("echo countersign-doctor-probe one");
    await proposeAction(agent, probe);
    await freeze(OPERATOR, { agent: agent.name });
    await proposeAction(agent, probe);
    await liftFreeze(OPERATOR, { agent: agent.name });
    await proposeAction(agent, { tool: "mcp__crm__get_listing", args: {} }, "dispatch 1");
    const waiting = await profile.read();
    expect(waiting.agent.protection).toBe("no_calls");
    expect(waiting.findings.find(({ rule }) => rule === "gate_silent").cause).toContain(
      waiting.agent.awaitsCall.since,
    );
    await proposeAction(agent, shell("ls"));
    expect(await protection()).toBe("protected");
  });
});

it("calls a profile that was never connected unprotected, until it is removed", async () => {
  const host = await newActor("host");
  const after = async (facts: HostFacts, files: [] | null) => {
    await reportProfile(host, { home: "/h", name: "stray", writeGates: null, files, records: [], facts });
    return (await readAgentsOverview(OPERATOR)).agents.find(({ name }) => name === "stray");
  };
  expect(await after({ plugin: "missing" }, [])).toMatchObject({
    protection: "not_connected",
    checked: true,
  });
  expect(await after({ removed: true }, null)).toMatchObject({ protection: "disconnected", checked: false });
});

it("applies only the fix that was previewed, for a security lead, and does not call it done", async () => {
  const profile = await profileWith("approvals:\n  mode: off\n");
  const finding = { profileId: profile.profileId, finding: "approvals_off approvals.mode" };
  const [auditor, lead] = [await newActor("auditor"), await newActor("security")];
  const stale = await previewFix(auditor, finding);
  await profile.report("# edited\napprovals:\n  mode: off\n");
  expect(await outcomeOf(applyFix(lead, { ...finding, version: stale.version }))).toBe("conflict");
  const fix = { ...finding, version: (await previewFix(lead, finding)).version };
  expect(await outcomeOf(applyFix(auditor, fix))).toBe("forbidden");
  expect(await outcomeOf(applyFix(lead, { ...fix, profileId: "nonsense" }))).toBe("invalid");
  const id = await applyFix(lead, fix);
  const { profile: view, findings, agent } = await profile.read();
  expect(view!.fixes).toMatchObject([{ id, state: "approved" }]);
  expect(findings.map(({ rule }) => rule)).toContain("approvals_off");
  expect(agent.lastCallAt).toBeNull();
});

it("lists every bypass, and counts the lifecycle", async () => {
  const config = connected(
    "command_allowlist: [recursive delete]\nskills: {write_approval: on}\nsecurity: {allow_lazy_installs: off}\n",
  );
  const profile = await profileWith(config, INSTALLED, {
    "cron/jobs.json": JSON.stringify({
      jobs: [
        { name: "sync", script: "a.py" },
        { script: "b.py", enabled: false },
      ],
    }),
  });
  const old = await proposeAction(profile.agent, shell("rm -rf /"));
  await age(old.id, 2 * 86_400);
  for (const command of ["ls", "rm -r build", "rm -rf /"]) await proposeAction(profile.agent, shell(command));
  await setPolicy("headless: { cron: approve }");
  const { bypasses, lifecycle } = await profile.read();
  expect(bypasses.map(({ title }) => title)).toEqual([
    "The policy approves cron jobs",
    "command_allowlist has 1 entry",
    "1 cron job with a script",
    "Memory writes are not staged",
  ]);
  expect(lifecycle.states).toMatchObject({ released: 1, held: 1, blocked: 1, settled: 0 });
  const summary = (await readAgentsOverview(OPERATOR)).agents.find(({ id }) => id === profile.agent.id);
  expect(summary).toMatchObject({ bypasses: 4, findings: { medium: 1 }, loosened: 0 });

  await setPolicy("mode: observe");
  expect((await profile.read()).bypasses[0]!.link!.href).toBe(`/allowlist/observe?agent=${profile.agent.id}`);
  expect(await outcomeOf(readAgentPosture(profile.agent, profile.agent.id!))).toBe("forbidden");
});
