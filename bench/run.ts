import { cpus } from "node:os";
import { auditVerify } from "./audit-verify";
import { backupAndRestore } from "./backup";
import { checkpointSpeed } from "./checkpoints/speed";
import { wholeCall } from "./checkpoints/whole-call";
import { embeddedDatabase } from "./embedded";
import { gateCrowded } from "./gate/crowded";
import { evidenceSpeed } from "./gate/evidence";
import { pluginSpeed } from "./gate/plugin";
import { gateSpeed } from "./gate/speed";
import { growth } from "./growth";
import { historyPage } from "./history-page";
import { hookStart } from "./hook-start";
import { limits } from "./limits";
import { liveGates } from "./live-gates";
import { sessionsAudit } from "./sessions-audit";
import { stagedBacklog } from "./staged-backlog";
import { storage } from "./storage";
import { verdictSpeed } from "./verdict-speed";

const BENCHMARKS = [
  gateSpeed,
  pluginSpeed,
  evidenceSpeed,
  gateCrowded,
  verdictSpeed,
  growth,
  stagedBacklog,
  auditVerify,
  historyPage,
  sessionsAudit,
  liveGates,
  hookStart,
  checkpointSpeed,
  wholeCall,
  backupAndRestore,
  storage,
  embeddedDatabase,
  limits,
];

const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !BENCHMARKS.some((benchmark) => benchmark.name === name));
if (unknown) {
  console.error(
    `There is no benchmark "${unknown}". Choose from: ${BENCHMARKS.map(({ name }) => name).join(", ")}.`,
  );
  process.exit(2);
}

console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const benchmark of BENCHMARKS) {
  if (wanted.length > 0 && !wanted.includes(benchmark.name)) continue;
  console.log(`\n${benchmark.name}`);
  const met = await benchmark.run();
  console.log(met ? "  Target met" : "  Target missed");
  if (!met) process.exitCode = 1;
}
