import { collectDefaultMetrics, Counter, Histogram, Registry } from "prom-client";
import { TRANSITIONS, VERDICTS } from "@/lib/core/gate/lifecycle";
import { REFUSAL_STATUS } from "@/lib/core/refusal";
import { singleton } from "../singleton";
import type { Observer } from "./observers";

const GATE_BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5];
const HOLD_BUCKETS = [2, 5, 10, 20, 30, 60, 120, 300, 3600, 86_400];
/** Gauges with a counter's name, which Prometheus's own checker refuses. Each has a twin without the suffix. */
const MISNAMED = ["handles", "requests", "resources"].map((what) => `nodejs_active_${what}_total`);

/** What this replica has counted since it started. */
export function replicaMetrics(): Registry {
  return singleton("metrics", () => new Registry());
}

/** Each known series starts at zero, since `increase` misses one that first appears as 1. */
function counter(name: string, help: string, label: string, values: readonly string[]): Counter {
  const made = new Counter({ name, help, labelNames: [label], registers: [replicaMetrics()] });
  for (const value of values) made.labels(value).inc(0);
  return made;
}

/** No label holds a name or an id, so the number of series is fixed. */
export function metricsObserver(jobs: string[]): Observer {
  const registry = replicaMetrics();
  collectDefaultMetrics({ register: registry });
  for (const name of MISNAMED) registry.removeSingleMetric(name);

  const verdicts = counter("countersign_verdicts_total", "Proposals answered.", "verdict", VERDICTS);
  const refusals = counter(
    "countersign_proposals_refused_total",
    "Proposals that got an error and no verdict.",
    "code",
    Object.keys(REFUSAL_STATUS),
  );
  const transitions = counter(
    "countersign_transitions_total",
    "Committed changes of an action's state, undos included.",
    "transition",
    Object.keys(TRANSITIONS),
  );
  const failures = counter(
    "countersign_chore_failures_total",
    "Failed rounds of background work.",
    "chore",
    jobs,
  );
  const gate = new Histogram({
    name: "countersign_gate_duration_seconds",
    help: "From reading a proposal to its recorded verdict.",
    labelNames: ["verdict"],
    buckets: GATE_BUCKETS,
    registers: [registry],
  });
  const holds = new Histogram({
    name: "countersign_hold_duration_seconds",
    help: "From a hold to its decision, expiry or cancellation.",
    labelNames: ["kind", "outcome"],
    buckets: HOLD_BUCKETS,
    registers: [registry],
  });

  return {
    proposed({ action: { verdict }, seconds }) {
      verdicts.inc({ verdict });
      gate.observe({ verdict }, seconds);
    },
    proposalRefused: (code) => refusals.inc({ code }),
    moved({ action: { kind, createdAt }, from, via, at }) {
      transitions.inc({ transition: via });
      if (from === "held") holds.observe({ kind, outcome: via }, (at.getTime() - createdAt.getTime()) / 1000);
    },
    jobFailed: (job) => failures.inc({ chore: job }),
  };
}
