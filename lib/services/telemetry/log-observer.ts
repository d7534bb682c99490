import { log } from "../log";
import type { Observer } from "./observers";

/** Released calls are most of the traffic, and are logged only at the level `debug`. */
export const logObserver: Observer = {
  proposed({ action: { id, verdict, score }, agentId }) {
    log()[verdict === "allow" ? "debug" : "info"]({ action: id, agent: agentId, verdict, score }, "Proposed");
  },
  proposalRefused(code) {
    log().debug({ code }, "A proposal was refused");
  },
  moved({ action: { id, verdict, state }, from, via }) {
    const isRoutine = verdict === "allow" && (via === "settled" || via === "failed");
    log()[isRoutine ? "debug" : "info"]({ action: id, from, to: state }, "Changed state");
  },
};
