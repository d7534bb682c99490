// What people do: race to decide a hold, work beside a call, and race to undo it.
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Call, contentAfter } from "./evidence";
import { PATIENCE_MS } from "./persist";
import type { CallPlan } from "./plan";
import type { Host } from "./processes";
import { Project } from "./project";
import { send } from "./send";
import type { Caller, Site } from "./site";

/** The nonce is real and the hold is open, so only the check of who sent it stands in the way. */
async function trespass(
  site: Site,
  call: Call,
  nonce: string,
  senders: Record<string, Caller>,
): Promise<void> {
  for (const [what, sender] of Object.entries(senders)) {
    const request = { path: `/approvals/${call.id}`, body: { decision: "approve", nonce } };
    const { status } = await send(site, sender, { ...request, step: "trespass", refusals: [403, 409, 410] });
    call.trespasses.push({ what, status });
  }
}

/** All of them read their nonces first, so that their decisions meet. */
export async function voteOn(site: Site, call: Call, plan: CallPlan, agent: Caller): Promise<void> {
  const { votes, dice } = plan;
  const approvers = dice.for("voters").shuffled(site.approvers);
  const voters = approvers.slice(0, votes.length);
  const lists = await Promise.all(
    voters.map((voter) => send(site, voter, { step: "list", path: "/approvals" })),
  );
  const offers = lists.map(({ body }) => body.items?.find(({ id }) => id === call.id));
  if (plan.trespassed && offers[0]) {
    await trespass(site, call, offers[0].nonce, {
      "The agent's own approval": agent,
      "An approval with someone else's nonce": approvers[1]!,
    });
  }
  await Promise.all(
    voters.map(async (voter, index) => {
      const shown = offers[index];
      if (!shown) return;
      const { nonce, display, fingerprint } = shown;
      const decision = votes[index]!;
      const { status, body, sentAt, answeredAt } = await send(site, voter, {
        step: "decide",
        path: `/approvals/${call.id}`,
        body: { decision, nonce },
        refusals: [409, 410],
        dice: dice.for(`vote ${index}`),
      });
      const answer = { status, detail: body.detail, sentAt, answeredAt };
      call.votes.push({
        approver: voter.name,
        token: voter.tokenId,
        decision,
        display,
        fingerprint,
        ...answer,
      });
    }),
  );
}

/** The action's state, once no undo of it is under way. */
export async function stateAtRest(site: Site, id: string): Promise<string | undefined> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let pause = 150; Date.now() < deadline; pause = Math.min(pause * 2, 1500)) {
    const { state } = (await send(site, site.lead, { step: "read", path: `/actions/${id}` })).body;
    if (state !== "reversing") return state;
    await sleep(pause);
  }
  throw new Error(`The undo of ${id} had not ended after ${PATIENCE_MS / 1000} seconds.`);
}

export function editFile(
  site: Site,
  call: Call,
  when: NonNullable<Call["edit"]>["when"],
  content: string | null,
): void {
  call.edit = { when, content };
  site.workspace.write(call.name, content);
}

/** In the project that a call works on, or in the new folder that it shares. */
export function workBeside({ workspace }: Site, call: Call): void {
  if (call.reach === "wide") new Project(workspace.path, call).work();
  if (!call.sharedFile) return;
  const path = `${dirname(call.sharedFile)}-theirs-${Object.keys(call.work.files).length}`;
  workspace.put(path, (call.work.files[path] = "Someone else's file\n"));
}

export async function undoCall(site: Site, call: Call, { undo, dice }: CallPlan, host: Host): Promise<void> {
  if (undo === "no") return;
  const [first, second] = dice.for("undoers").shuffled(site.approvers) as [Caller, Caller];

  async function click(person: Caller, which: string, undoId?: string): Promise<void> {
    const path = undoId ? `/undos/${undoId}/undo` : `/actions/${call.id}/undo`;
    const request = { step: "undo", path, body: {}, refusals: [409], host };
    const { status, body } = await send(site, person, { ...request, dice: dice.for(`click ${which}`) });
    call.clicks.push({ status, undoId: body.undoId, takesBack: undoId !== undefined });
  }

  async function isUndone(): Promise<boolean> {
    if ((await stateAtRest(site, call.id!)) !== "undone") return false;
    if (call.restored === undefined && call.edit?.when !== "before the outcome")
      call.restored = site.workspace.read(call.name);
    return true;
  }

  if (undo === "edit, then race" && !call.edit)
    editFile(site, call, "before the undo", "Someone else's work\n");
  await Promise.all([click(first, "first"), click(second, "second")]);
  workBeside(site, call);
  // A second restore would find a conflict and leave no trace. Once the change is made again, it would show.
  if ((await isUndone()) && undo === "race, then redo" && !call.edit)
    editFile(site, call, "after the undo", contentAfter(call));
  await click(first, "late");
  if (!(await isUndone()) || undo !== "race, then take back" || call.edit) return;
  // It is not known if the answer to that click was lost.
  const undoId = call.clicks.findLast((each) => each.undoId)?.undoId;
  if (!undoId) return;
  await Promise.all([click(first, "first back", undoId), click(second, "second back", undoId)]);
  await stateAtRest(site, call.id!);
  await click(second, "late back", undoId);
  await stateAtRest(site, call.id!);
}
