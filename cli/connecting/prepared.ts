/** One agent, looked at and ready to be connected. Nothing has been changed or printed yet. */
export interface Prepared {
  /** Its word on the command line, such as `claude-code`. */
  agent: string;
  /** Its folder. */
  home: string;
  /** One line: the agent, its folder, and what would change. */
  summary: string;
  /** Its settings, adapter and tokens are up to date, so there is nothing to ask. Carry it out all the same. */
  isCurrent: boolean;
  warnings: string[];
  /** Whether this run may start it in observe mode. */
  canObserve: boolean;
  /** Prints each change with its diff, and what will be different for the agent. */
  showChanges(): void;
  /** Asks nothing, and prints how it went. With `isBrief` it leaves out the advice on what to run next. */
  carryOut(choices: { observe: boolean; isBrief?: boolean }): Promise<void>;
}
