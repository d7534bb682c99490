import { withAction } from "@/lib/actions/transition";
import { rotateKey } from "@/lib/features/audit/keys";
import { sealEverything } from "@/lib/features/audit/seal";
import { claimAction } from "@/lib/features/gate/claim";
import { proposeAction } from "@/lib/features/gate/propose";
import { settleAction } from "@/lib/features/gate/settle";
import { createGrant } from "@/lib/features/grants/create";
import { receivePluginEvent } from "@/lib/features/hermes-events/receive";
import { indexNewEvents } from "@/lib/features/history/catch-up";
import { joinByLink } from "@/lib/features/people/join";
import { invitePerson, issueSetupLink } from "@/lib/features/people/links";
import { createToken } from "@/lib/features/tokens/create";
import { beginUndo } from "@/lib/features/undo/begin";
import { runUndo } from "@/lib/features/undo/run";
import type { EventType } from "@/lib/services/audit/events";
import { eventArgument } from "@/lib/services/audit/record";
import { OPERATOR, SYSTEM, type Actor, type PersonActor } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { db } from "@/lib/services/db/client";
import { setConnectors, type Brokerage } from "./brokerage";
import { shell, tool } from "./calls";
import { decide, newActor, setPolicy } from "./gate";
import { newHost, previewOf } from "./host";

export const ADMIN = { login: "admin@example.com", name: "Admin", password: "a long example password" };
export const SKILL = { path: "skills/fees/SKILL.md", versions: ["Fee: 1%\n", "Fee: 2%\n", "Fee: 3 ‰\r\n"] };

async function workAtGate(agent: Actor, lead: Actor) {
  const propose = async (command: string) => (await proposeAction(agent, shell(command))).id;
  const settled = await propose("ls -l # 'quoted' \"é\" \\ 🙂\n# the last line names a marmalade");
  await settleAction(agent, settled, { status: "ok", result: "total 0" });
  // Longer than the rows that a backup fetches together.
  const long = await propose(`echo ${"long ".repeat(2000)}`);
  await settleAction(agent, long, { status: "error" });
  const [rejected, approved] = [await propose("rm -r archive"), await propose("rm -r cache")];
  await decide(lead, rejected, "reject", "Still in use.");
  await decide(lead, approved, "approve");
  const [blocked, released, held] = [
    await propose("rm -rf /"),
    await propose("pwd"),
    await propose("git push --force"),
  ];
  return { settled, failed: long, rejected, approved, blocked, released, held };
}

async function workInCrm(agent: Actor, lead: Actor, crm: Brokerage) {
  const change = async (price: number) => {
    const call = tool("mcp__crm__set_price", { listing: "L-204", price });
    const { id, state } = await proposeAction(agent, call);
    if (state === "held") await decide(lead, id, "approve").then(() => claimAction(agent, id, call));
    await crm.request("PATCH", "/listings/L-204", { price });
    await settleAction(agent, id, { status: "ok" });
    return id;
  };
  const undone = await change(460_000);
  await runUndo(await withAction(undone, (locked) => beginUndo(locked, lead as PersonActor, {})));
  return { undone, undoable: await change(470_000) };
}

async function workOnHost(agentToken: string, lead: Actor) {
  const { path, versions } = SKILL;
  const [first, second, third] = versions as [string, string, string];
  const host = await newHost(agentToken);
  await host.report([previewOf("aa01", path, first, second)], { [path]: first });
  const [applied] = await host.actionsFor("aa01");
  await decide(lead, applied!, "approve");
  await host.answerNext({ status: "done" });
  const report = () => host.report([previewOf("aa02", path, third, "Fee: none\n")], { [path]: third });
  await report();
  return { host, report, actions: { applied: applied!, staged: (await host.actionsFor("aa02"))[0]! } };
}

/** Uses a new console through its use cases, as people, an agent and a host would, and leaves work open in it. */
export async function workInConsole(crm: Brokerage) {
  await joinByLink((await issueSetupLink())!.url.split("/").at(-1)!, ADMIN);
  const invitation = (await invitePerson(OPERATOR, { login: "auditor@example.com", role: "auditor" })).url
    .split("/")
    .at(-1)!;
  setConnectors(crm.connectors);
  await setPolicy(crm.policy);
  const tokenFor = async (role: string, name: string) => (await createToken(OPERATOR, { role, name })).token;
  const tokens = { agent: await tokenFor("agent", "sales"), lead: await tokenFor("security", "lead") };
  const [agent, lead] = [await authenticate(tokens.agent), await authenticate(tokens.lead)];
  await newActor("approver");
  for (const maxUses of [undefined, 3])
    await createGrant(lead, {
      pattern: "make deploy",
      agentId: agent.id,
      subagents: false,
      minutes: 60,
      maxUses,
    });

  const calls = { ...(await workInCrm(agent, lead, crm)), ...(await workAtGate(agent, lead)) };
  await sealEverything();
  await rotateKey(OPERATOR);
  const { host, report, actions } = await workOnHost(tokens.agent, lead);
  const extra = { choice: "once", command: "make release" };
  await receivePluginEvent(agent, {
    hook_event_name: "post_approval_response",
    delivery_id: "delivery-1",
    extra,
  });
  await indexNewEvents();
  await sealEverything();
  const { id: undo } = await db().undo.findFirstOrThrow();
  return { tokens, invitation, agent, lead, host, report, undo, actions: { ...calls, ...actions } };
}

/** In one statement, for tests that need more than a batch. */
export async function writeManyEvents(count: number, type: EventType) {
  const events = Array.from({ length: count }, (_, n) =>
    eventArgument({ type, actor: SYSTEM, content: { n }, quiet: true }),
  );
  await db().$executeRaw`SELECT record_event(event::jsonb) FROM unnest(${events}::text[]) event`;
}
