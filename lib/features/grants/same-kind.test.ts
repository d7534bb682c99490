import fs from "node:fs";
import { beforeAll, expect, it } from "vitest";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { judgeOnDisk, toSend } from "@/lib/host/evidence/gather";
import type { Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { shell, tool } from "@/test/calls";
import { watchedFolder } from "@/test/evidence";
import { newActor, outcomeOf, setPolicy, withGate } from "@/test/gate";
import { cancelAction } from "../gate/cancel";
import { decideAction } from "../gate/decide";
import { proposeAction } from "../gate/propose";
import { listApprovals } from "../gate/read";
import { listGrants } from "./list";
import { revokeGrant } from "./revoke";

withGate();

let lead: Actor;
beforeAll(async () => void (lead = await newActor("security")));

const write = (path: string) => tool("write_file", { path, content: "a" });
const patch = (header: string) => tool("patch", { mode: "patch", patch: `*** ${header}\n-a\n+b` });
const asCall = (call: string | object) => (typeof call === "string" ? shell(call) : call);

async function session() {
  const agent = await newActor("agent");
  const propose = (call: string | object, more = {}) =>
    proposeAction(agent, { ...asCall(call), session: "s", ...more });
  const cardOf = async (id: string, person = lead) =>
    (await listApprovals(person)).items.find((each) => each.id === id)!;
  return {
    agent,
    propose,
    cardOf,
    async allow(id: string, person = lead, more = {}) {
      const { nonce } = await cardOf(id, person);
      return decideAction(person, id, { decision: "approve", nonce, allowSameKind: true, ...more });
    },
    /** Those of the calls that are released. */
    async released(calls: (string | object)[], more = {}) {
      const released = [];
      for (const call of calls) {
        const { id, state } = await propose(call, more);
        if (state === "released") released.push(call);
        if (state === "held") await cancelAction(agent, id);
      }
      return released;
    },
    grants: async () => (await listGrants(lead)).items.filter(({ agentId }) => agentId === agent.id),
  };
}

it("allows the same installer's named packages in that session, until it is revoked", async () => {
  const { propose, cardOf, allow, released, grants } = await session();
  const [first, second] = [
    await propose("sudo apt-get update && sudo apt-get install -y jq"),
    await propose("sudo apt-get update && sudo apt-get install -y tree"),
  ];
  expect((await cardOf(first.id)).sameKind?.covers).toBe(
    "Install any package by name with “sudo apt-get update” and “sudo apt-get install -y”",
  );
  expect([(await allow(first.id)).state, (await allow(second.id)).state]).toEqual(["approved", "approved"]);
  const [grant, ...others] = await grants();
  expect([grant, others]).toMatchObject([{ kind: "install", session: "s", sourceId: first.id }, []]);
  expect(Date.parse(grant!.expiresAt) - Date.parse(grant!.createdAt)).toBe(8 * 3600_000);

  const install = "sudo apt-get install -y";
  const covered = [`${install} g++ libpq-dev=16.2`, "sudo apt-get install curl -y 2>&1 | tail -3"];
  const wider = [
    "./a.deb",
    "a.deb",
    "openssh-server-",
    "-o A=b jq",
    "$X",
    "'lib*'",
    "jq && rm -r /srv/a",
    "jq > /etc/motd",
  ];
  const elsewhere = ["sudo apt-get purge -y jq", "npm i -g a", `ssh web ${install} jq`, `A=b ${install} jq`];
  expect(await released([...covered, ...wider.map((rest) => `${install} ${rest}`), ...elsewhere])).toEqual(
    covered,
  );
  for (const other of [{ session: "t" }, { parentSession: "s" }, { context: "cron" }])
    expect(await released(covered, other)).toEqual([]);
  expect(await (await session()).released(covered)).toEqual([]);
  await revokeGrant(lead, grant!.id);
  expect(await released(covered)).toEqual([]);
});

it("allows writing ordinary files under the folder, and nothing else there", async () => {
  const { propose, allow, released } = await session();
  await allow((await propose(write("/srv/site/index.html"))).id);
  const covered = [write("/srv/site/css/a.css"), patch("Update File: /srv/site/index.html")];
  const wider = [
    write("/srv/site-2/a"),
    write("/srv/site/../a"),
    write("/srv/site/.git/hooks/pre-commit"),
    write("/srv/site/.claude/settings.json"),
    write("/srv/site/.env"),
    patch("Delete File: /srv/site/index.html"),
    "echo a > /srv/site/a",
  ];
  expect(await released([...covered, ...wider])).toEqual(covered);
});

it("covers no write through a link", async () => {
  const [{ propose, allow, released }, work] = [
    await session(),
    watchedFolder({ "site/a": "a", "other/b": "b" }),
  ];
  fs.symlinkSync(work.at("other/b"), work.at("site/b"));
  const seen = (path: string) => {
    const call = { ...write(work.at(path)), cwd: work.path } as never;
    return { ...(call as object), ...toSend(judgeOnDisk(call, DEFAULT_POLICY, work.past).gathered!, call) };
  };
  await setPolicy("mode: manual");
  await allow((await propose(seen("site/a"))).id);
  expect(await released([seen("site/c"), seen("site/b")])).toEqual([seen("site/c")]);
  await setPolicy("mode: smart");
});

it.each([
  ["no session", shell("brew install jq"), { session: undefined }],
  ["another registry", shell("npm i -g a --registry https://r.acme.io"), {}],
  ["a recipe", shell("sudo make install all"), {}],
  ["the home folder", write("~/notes.txt"), {}],
  ["a top folder", write("/srv/a"), {}],
  ["the agent's own files", write("~/.hermes/skills/a/SKILL.md"), {}],
  ["the system's files", write("/etc/nginx/nginx.conf"), {}],
])("is not offered for %s, and asking for it decides nothing", async (_, call, more) => {
  const { propose, cardOf, allow, grants } = await session();
  const { id } = await propose(call, more);
  expect(await outcomeOf(allow(id))).toBe("conflict");
  expect([await cardOf(id), await grants()]).toMatchObject([{ state: "held", sameKind: undefined }, []]);
});

it("is made only by a security lead, with a valid approval, and on the record", async () => {
  const { agent, propose, cardOf, allow, grants } = await session();
  const [{ id }, approver] = [await propose("npm install -g @acme/cli@2"), await newActor("approver")];
  expect((await cardOf(id, approver)).sameKind).toBeUndefined();
  expect(await outcomeOf(allow(id, approver))).toBe("forbidden");
  expect(await outcomeOf(allow(id, lead, { nonce: "wrong" }))).toBe("forbidden");
  expect(await outcomeOf(allow(id, lead, { decision: "reject" }))).toBe("invalid");
  expect([await cardOf(id), await grants()]).toMatchObject([{ state: "held" }, []]);

  const recorded = () => db().auditEvent.count({ where: { type: "grant.created" } });
  const before = await recorded();
  await allow(id);
  expect([await grants(), await recorded()]).toMatchObject([[{ agentId: agent.id }], before + 1]);
});
