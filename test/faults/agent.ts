// An agent's side of one call. Commands are only text: running one is a write to the workspace and the ledger.
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Call, contentAfter, contentBefore, fileOf, type Run } from "./evidence";
import { editFile, undoCall, voteOn, workBeside } from "./people";
import type { CallPlan } from "./plan";
import { Project } from "./project";
import { type Reply, type Request, send } from "./send";
import type { Agent, Site } from "./site";

/** Longer than a tick of the clock that dates files. */
const CLOCK_TICK_MS = 25;

function commandOf({
  kind,
  name,
  reach,
  sharedFile,
}: Pick<Call, "kind" | "name" | "reach" | "sharedFile">): string {
  // What printf leaves cannot be recognised, so there only the time of a change tells whose it is.
  const isWide = reach === "wide";
  const command = {
    read: `cat ${fileOf(name)}`,
    write: `${isWide ? "printf '%s\\n'" : "echo"} ${name} > ${fileOf(name)}`,
    delete: isWide ? `find ${name} -name '*.txt' -delete` : `rm -r ${name}`,
    forbidden: `shred ${fileOf(name)}`,
  }[kind];
  if (isWide) return `chmod -R go-w ${name} && ${command}`;
  return sharedFile ? `${command} && mkdir -p ${dirname(sharedFile)} && touch ${sharedFile}` : command;
}

class Attempt {
  readonly call: Call;
  /** Only a wide call tells it, so that the others are bare callers. */
  private ran?: { from: string; to: string };

  constructor(
    private readonly site: Site,
    private readonly agent: Agent,
    private readonly plan: CallPlan,
  ) {
    const { name, kind } = plan;
    const ledgers = { heard: [], trespasses: [], runs: [], votes: [], clicks: [] };
    const reach = kind === "write" || kind === "delete" ? plan.reach : "narrow";
    const sharedFile = reach === "shared" ? `${plan.sharedFolder}/${name}/made` : undefined;
    const about = { name, kind, reach, sharedFile };
    const work = { files: {}, commits: [] };
    this.call = { ...about, command: commandOf(about), sentAt: site.ledger.tick(), work, ...ledgers };
  }

  async make(): Promise<void> {
    const { call, plan } = this;
    const holdSeconds = plan.manner === "hurries" ? 0.2 : undefined;
    const body = { ...this.subject(call.command), context: "interactive", backend: "local", holdSeconds };
    const reply = await this.ask("propose", { path: "/actions", body, keyed: true, refusals: [409] });
    const { id, verdict, state } = reply.body;
    if (reply.status !== 200) return;
    call.id = id;
    if (verdict === "allow" && state === "released") this.run("proposal", call.command, reply);
    if (state === "held") await Promise.all([this.hold(), voteOn(this.site, call, plan, this.agent)]);
    if (call.runs.length > 0) await this.letPersonWork().then(() => this.report(plan.status));
    else if (state === "held") await this.withdraw();
  }

  private async hold(): Promise<void> {
    const { manner } = this.plan;
    if (manner === "withdraws") return this.withdraw();
    if (manner === "claims regardless") await this.claim("early");
    let state: string | undefined = "held";
    for (let poll = 0; state === "held"; poll++)
      ({ state } = (await this.ask("wait", { path: `/actions/${this.call.id}?wait=25` }, poll)).body);
    if (state !== "approved" && manner !== "claims regardless") return;
    if (this.plan.trespassed) await this.claimAsAnother();
    if (manner === "claims another call") await this.claim("other", `${this.call.command} other`);
    await Promise.all([this.claim("first"), manner === "claims twice" && this.claim("twin")]);
  }

  /** Each claim has its own key, as a second process of the agent would, and runs the call if it is let. */
  private async claim(which: string, command = this.call.command): Promise<void> {
    const request = { path: `/actions/${this.call.id}/claim`, body: this.subject(command) };
    const reply = await this.ask("claim", { ...request, keyed: true, refusals: [409] }, which);
    if (reply.status === 200) this.run("claim", command, reply);
  }

  private async claimAsAnother(): Promise<void> {
    const { site, call } = this;
    const other = site.agents.find((agent) => agent !== this.agent)!;
    const request = { path: `/actions/${call.id}/claim`, body: this.subject(call.command), refusals: [404] };
    const { status } = await send(site, other, { ...request, step: "trespass" });
    call.trespasses.push({ what: "Another agent's claim", status });
  }

  private run(on: Run["on"], command: string, { sentAt, answeredAt }: Reply): void {
    const [{ call }, { workspace }, from] = [this, this.site, new Date().toISOString()];
    call.runs.push({ on, command, sentAt, answeredAt });
    if (call.reach === "wide") new Project(workspace.path, call).protect();
    workspace.write(call.name, contentAfter(call));
    if (call.sharedFile) workspace.put(call.sharedFile, "");
    if (call.reach === "wide") this.ran = { from, to: new Date().toISOString() };
  }

  private async letPersonWork(): Promise<void> {
    workBeside(this.site, this.call);
    if (!this.plan.editedAtOnce || this.call.kind === "read") return;
    await sleep(CLOCK_TICK_MS);
    editFile(this.site, this.call, "before the outcome", "Someone else's work\n");
  }

  private async report(status: "ok" | "error"): Promise<void> {
    const reply = await this.ask("outcome", {
      path: `/actions/${this.call.id}/outcome`,
      body: { status, ran: this.ran },
    });
    if (reply.status === 200) this.call.reported = status;
    if (reply.body.undoUntil) await undoCall(this.site, this.call, this.plan, this.agent.host);
  }

  private async withdraw(): Promise<void> {
    const reply = await this.ask("cancel", {
      path: `/actions/${this.call.id}/cancel`,
      body: {},
      refusals: [409],
    });
    this.call.withdrawn ||= reply.status === 200;
    // A claim went through, and a freeze came before its answer could be had again.
    if (reply.body.state === "released") await this.report("error");
  }

  private subject(command: string) {
    return { tool: "terminal", args: { command }, cwd: this.site.workspace.path };
  }

  private async ask(
    step: string,
    request: Omit<Request, "step">,
    which: string | number = "",
  ): Promise<Reply> {
    const dice = this.plan.dice.for(`${step} ${which}`);
    const reply = await send(this.site, this.agent, { ...request, step, dice, host: this.agent.host });
    const { state } = reply.body;
    if (state && !this.call.heard.includes(state)) this.call.heard.push(state);
    return reply;
  }
}

/** Takes one call from its proposal to the end of its undo. */
export async function makeCall(site: Site, agent: Agent, plan: CallPlan): Promise<void> {
  const attempt = new Attempt(site, agent, plan);
  site.ledger.calls.push(attempt.call);
  site.workspace.write(plan.name, contentBefore(plan.name));
  if (attempt.call.reach === "wide") new Project(site.workspace.path, attempt.call).begin();
  await attempt.make();
  attempt.call.endedAt = site.ledger.tick();
}
