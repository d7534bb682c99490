import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { makeCall } from "./agent";
import { Dice } from "./dice";
import type { Evidence, Outage } from "./evidence";
import { injectOutage, setTraps } from "./mishaps";
import { stateAtRest } from "./people";
import { planCall, planOutage, type Size } from "./plan";
import { Project } from "./project";
import { send } from "./send";
import { type Site, startSite } from "./site";
import { shortfalls, tally } from "./tally";

/** Only a run that cannot reach its quotas comes near this. */
const MOST_EXTRA_ROUNDS = 40;

/** A run goes in rounds, each a fixed number of calls and faults, so a slow machine does the same work later. */
export class FaultRun {
  readonly folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "countersign-faults-")));
  site!: Site;
  rounds = 0;
  readonly #dice: Dice;
  readonly #stopSteps: (() => unknown)[] = [];
  #keys = "";

  constructor(
    seed: number,
    private readonly size: Size,
  ) {
    this.#dice = new Dice(seed);
  }

  async start(): Promise<void> {
    this.site = await startSite(this.folder, this.size, (step) => this.#stopSteps.unshift(step));
    this.#keys = (await this.#audit("keys")).text;
  }

  /** Leaves out the scheduled outages that are not `wanted`. */
  async round(wanted: (kind: Outage) => boolean = () => true): Promise<void> {
    const { site, size } = this;
    const round = this.rounds++;
    const dice = this.#dice.for(`round ${round}`);
    const disarm = setTraps(site, dice);
    const work = Promise.all(
      site.agents.map(async (agent) => {
        for (let index = 0; index < size.calls; index++)
          await makeCall(site, agent, planCall(this.#dice, `${agent.name}-round-${round}-call-${index}`));
        await this.#keepCheckpoint();
      }),
    );
    const outages = Array.from({ length: size.outages }, (_, index) =>
      planOutage(this.#dice, round * size.outages + index),
    ).filter(({ kind }) => wanted(kind));
    await Promise.all([
      work,
      ...outages.map((plan) => injectOutage(site, plan, work, dice, `round-${round}`)),
    ]);
    disarm();
  }

  /** Goes on until the run has done enough, with only the outages that have not landed yet. */
  async fillQuotas(): Promise<Evidence> {
    const { ledger } = this.site;
    for (let extra = 0; extra < MOST_EXTRA_ROUNDS && shortfalls(tally(ledger)).length > 0; extra++)
      await this.round((kind) => !ledger.faults.some((fault) => fault.kind === kind));
    return this.evidence();
  }

  async evidence(): Promise<Evidence> {
    const { ledger, workspace } = this.site;
    for (const call of ledger.calls) if (call.id) call.finalState = await stateAtRest(this.site, call.id);
    const log = (await this.#audit("export")).text;
    const wide = ledger.calls.filter(({ reach }) => reach === "wide");
    const projects = Object.fromEntries(
      wide.map((call) => [call.name, new Project(workspace.path, call).state()]),
    );
    return structuredClone({ ...ledger, files: workspace.files(), projects, log, keys: this.#keys });
  }

  /** Writes the evidence beside the workspace, the database and what each process printed. */
  save(evidence?: Evidence): void {
    const { log = "", keys = this.#keys, ...ledgers } = { ...this.site?.ledger, ...evidence };
    const files = {
      "ledgers.json": JSON.stringify(ledgers, null, 1),
      "log.jsonl": log,
      "keys.txt": keys,
      "checkpoints.txt": ledgers.checkpoints?.join("") ?? "",
    };
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(this.folder, name), text);
  }

  async stop({ keep }: { keep: boolean }): Promise<void> {
    for (const step of this.#stopSteps.splice(0)) await step();
    if (!keep) fs.rmSync(this.folder, { recursive: true, force: true });
  }

  async #keepCheckpoint(): Promise<void> {
    const { checkpoints } = this.site.ledger;
    const { status, text } = await this.#audit("checkpoint");
    if (status === 200 && !checkpoints.includes(text)) checkpoints.push(text);
  }

  #audit(what: string) {
    return send(this.site, this.site.lead, { step: what, path: `/audit/${what}` });
  }
}
