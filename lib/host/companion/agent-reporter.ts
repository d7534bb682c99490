import type { Connection } from "./connection";
import type { Reporter } from "./companion";

/** For an agent with hooks. It reports no file, only that this companion does the agent's undo. */
export class AgentReporter implements Reporter {
  readonly lookMs = Infinity;
  #isKnown = false;

  constructor(
    private readonly home: string,
    private readonly name: string,
    private readonly agentToken: () => string | undefined,
  ) {}

  forget(changed?: string): void {
    if (changed === undefined) this.#isKnown = false;
  }

  async report(connection: Connection): Promise<void> {
    if (this.#isKnown) return;
    const { home, name } = this;
    const report = {
      home,
      name,
      agentToken: this.agentToken(),
      undoOnly: true,
      writeGates: null,
      files: null,
      records: [],
    };
    await connection.post("/profiles", report);
    this.#isKnown = true;
  }
}
