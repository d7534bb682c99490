import { expect, it, onTestFinished } from "vitest";
import { sha256 } from "@/lib/core/sha256";
import { listProfiles } from "@/lib/profiles/list-hosts";
import { OPERATOR } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { keepListening } from "@/lib/services/db/signals";
import { tool } from "@/test/calls";
import { decide, newActor, setPolicy, withGate } from "@/test/gate";
import { newHost, previewOf } from "@/test/host";
import { listAlerts } from "../alerts/list";
import { proposeAction } from "../gate/propose";
import { settleAction } from "../gate/settle";
import { answerJob } from "../companions/answer-job";
import { claimJob } from "../companions/claim-job";
import { createToken } from "../tokens/create";
import { startUndo } from "../undo/start";
import { importLedger } from "./import-ledger";
import { listVersions, readVersion } from "./read";
import { previewRestore, restoreVersion } from "./restore";

withGate();

const versionsOf = async (search: string) => (await listVersions(OPERATOR, { search })).items.reverse();
const alertsOn = async (text: string) =>
  (await listAlerts(OPERATOR)).filter(({ message }) => message.includes(text));

it("alerts when an undo brings back content that was never seen, and only then", async () => {
  const listening = new AbortController();
  void keepListening(listening.signal);
  onTestFinished(() => listening.abort());
  const [host, lead] = [await newHost(), await newActor("security")];
  const [seen, unseen] = ["skills/undone/SKILL.md", "skills/undone/notes.md"];
  const answer = host.answerNext;
  await host.report([], { [seen]: "1", [unseen]: "1" });
  await host.report([], { [seen]: "2", [unseen]: "1" });
  const choice = { versionId: (await versionsOf(seen)).at(-1)!.id, side: "before" };
  const id = await restoreVersion(lead, { ...choice, ...(await previewRestore(lead, choice)) });
  const differences = {
    items: [{ name: seen, before: { summary: "File" }, after: null }],
    total: 1,
    conflicts: 0,
  };
  await answer({ status: "done", kept: { differences } });
  const tracked = [seen, unseen].map((path) => ({ path, before: sha256("1"), after: sha256("2") }));
  await Promise.all([startUndo(lead, id), answer({ status: "done", differences, tracked })]);
  expect(await alertsOn("An undo put back")).toMatchObject([{ message: expect.stringContaining(unseen) }]);
});

it("keeps each version with its route, and flags only what came by no approved one", async () => {
  const [host, lead, path] = [await newHost(), await newActor("security"), "skills/fees/SKILL.md"];
  await host.report([previewOf("aa01", path, "2%\n", "3%\n")], { [path]: "2%\n" });
  const [id] = await host.actionsFor("aa01");
  await decide(lead, id!, "approve");
  const [job] = await host.jobs();
  await claimJob(host.actor, job!.id);
  await host.report([], { [path]: "3%\n" });
  await answerJob(host.actor, job!.id, { status: "done" });
  await host.report([], { [path]: "3%\n" });
  expect(await alertsOn(path)).toEqual([]);

  await host.report([], { [path]: "9%\n" });
  await host.report([], {});
  const versions = await versionsOf("fees/");
  expect(versions).toMatchObject([
    { source: "baseline" },
    { source: "approved", actionId: id, approver: lead.name },
    { source: "outside", change: "changed" },
    { source: "outside", change: "deleted" },
  ]);
  expect(await readVersion(OPERATOR, versions[2]!.id)).toMatchObject({ before: "3%\n", after: "9%\n" });
  expect(await alertsOn(path)).toMatchObject([{ occurrences: 2 }]);
});

it("puts a change down to the released call that wrote it, and no edit by hand", async () => {
  await setPolicy("undo_seconds: 0\n");
  const { token } = await createToken(OPERATOR, { role: "agent", name: "with-memory" });
  const [host, agent, path] = [await newHost(token), await authenticate(token), "memories/MEMORY.md"];
  const remember = async () => {
    const { id } = await proposeAction(
      agent,
      tool("memory", { action: "add", target: "memory", content: "A note." }),
    );
    return settleAction(agent, id, { status: "ok" });
  };
  await host.report([], {});
  const { id } = await remember();
  await host.report([], { [path]: "A note." });
  await host.report([], { [path]: "Edited by hand." });
  await remember();
  await host.report([], { [path]: "Edited by hand, as that call ran." });
  expect(await versionsOf(path)).toMatchObject([
    { source: "released_call", actionId: id, agent: "with-memory" },
    { source: "outside" },
    { source: "outside" },
  ]);
});

it("imports the ledger once, adding what it had not seen and never excusing what it had", async () => {
  const [host, path] = [await newHost(), "skills/deploy/SKILL.md"];
  const { profileId } = await host.report([], { [path]: "two\n" });
  await host.report([], { [path]: "three\n" });
  const entry = (id: string, at: Date, before: string, after: string) => ({
    id,
    at: at.toISOString(),
    actor: "agent",
    session: null,
    files: [{ path, before: sha256(before), after: sha256(after) }],
  });
  const entries = [
    entry("e1", new Date("2026-01-01"), "one\n", "two\n"),
    entry("e2", new Date(), "two\n", "three\n"),
  ];
  for (let attempt = 0; attempt < 2; attempt++)
    expect(await importLedger(host.actor, profileId, { entries })).toEqual({
      wantedContents: [sha256("one\n")],
    });
  expect(await versionsOf("deploy/")).toMatchObject([
    { source: "ledger", ledgerActor: "agent" },
    { source: "baseline" },
    { source: "outside", ledgerActor: "agent" },
  ]);
});

it("gives no host another machine's agent, by name or by a copied token", async () => {
  const { token } = await createToken(OPERATOR, { role: "agent", name: "original" });
  const hosts = [await newHost(token), await newHost(token), await newHost()];
  for (const host of hosts) await host.report([]);
  const profiles = await listProfiles(OPERATOR);
  const agents = hosts.map(({ actor }) => profiles.find(({ host }) => host === actor.name)!.agent);
  expect([agents[0], new Set(agents).size]).toEqual(["original", 3]);
});

it("does not take an approved file that the companion never lists for deleted", async () => {
  const [host, lead, path] = [
    await newHost(),
    await newActor("security"),
    "skills/dotted/templates/.gitignore",
  ];
  await host.report([previewOf("dd04", path, null, "*.tmp\n")]);
  await decide(lead, (await host.actionsFor("dd04"))[0]!, "approve");
  await host.answerNext({ status: "done" });
  await host.report([]);
  expect(await versionsOf("dotted/")).toMatchObject([{ source: "approved" }]);
});

it("shows a config's content to a security lead only", async () => {
  await (await newHost()).report([], { "config.yaml": "model: small\n" });
  const [{ id }] = await versionsOf("config.yaml");
  expect(await readVersion(await newActor("approver"), id)).toBe("withheld");
  expect(await readVersion(await newActor("security"), id)).toMatchObject({ after: "model: small\n" });
});

it("raises no alert when Hermes installs or updates its bundled skills", async () => {
  const [host, lead] = [await newHost(), await newActor("security")];
  const [skill, notes] = ["skills/stock/maps/SKILL.md", "skills/stock/maps/references/old.md"];
  await host.report([], {});
  await host.report([], { [skill]: "1", [notes]: "1" }, [skill, notes]);
  await host.report([], { [skill]: "2" }, [skill]);
  expect((await versionsOf(skill)).map(({ source }) => source)).toEqual(["baseline", "outside"]);
  const { agent } = (await versionsOf(skill))[0]!;
  expect(await alertsOn(agent)).toEqual([]);

  await host.report([previewOf("bb01", skill, "2", "safer")], { [skill]: "2" }, [skill]);
  await decide(lead, (await host.actionsFor("bb01"))[0]!, "approve");
  await host.answerNext({ status: "done" });
  await host.report([], { [skill]: "2" }, [skill]);
  expect(await alertsOn(skill)).toHaveLength(1);
});
