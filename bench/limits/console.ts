import { readFileSync } from "node:fs";
import { LIMITS } from "@/lib/core/limits";
import { startConsole } from "@/test/console";
import { call, closeConnections } from "../gate/client";
import { callOfBytes, COMMAND_SHAPES, type Cost, HEAP_FLAG, type Limit, nestedCall } from "./trial";

const POLICY = "rate_limit: { calls_per_minute: 100000, changes_per_minute: 100000 }";
const TICKS_PER_SECOND = 100;

/** From Linux's /proc. The peak is the highest since the console started. */
function usageOf(pid: number): Cost {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]!.split(" ").slice(11, 13);
  const [, peak] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))!;
  const seconds = (Number(user) + Number(system)) / TICKS_PER_SECOND;
  return { seconds, mib: Number(peak) / 1024, said: "", crashed: false };
}

const terminal = (command: string): object => ({ tool: "terminal", args: { command } });

export async function withConsoleLimits<T>(work: (limits: Limit[], resting: Cost) => Promise<T>): Promise<T> {
  const replica = await startConsole({ policy: POLICY, env: { NODE_OPTIONS: HEAP_FLAG } });
  let agents = 0;

  /** Proposes as a new agent, so that no attempt meets the holds of another. */
  async function propose(body: object, times = 1): Promise<Cost> {
    const token = await replica.token("agent", `limits-${agents++}`);
    const before = usageOf(replica.pid);
    let said = "";
    for (let sent = 0; sent < times; sent++) {
      said = await call<{ findings: unknown }>(`${replica.url}/api/v1/actions`, { token, body }).then(
        ({ findings }) => `answered 200: ${JSON.stringify(findings)}`,
        String,
      );
    }
    const after = usageOf(replica.pid);
    const seconds = (after.seconds - before.seconds) / times;
    return { seconds, mib: after.mib, said, crashed: !/answered (200|400|413)/.test(said) };
  }

  try {
    await propose(terminal("ls"), 50);
    return await work(
      [
        {
          name: "Levels of JSON",
          size: LIMITS.nesting,
          refusal: /400.*64 levels/,
          attempt: (levels) => propose(JSON.parse(nestedCall(levels)) as object),
        },
        {
          name: "Keys of arguments",
          size: LIMITS.argumentValues,
          refusal: /413.*(keys and list items|2 MiB)/,
          attempt(keys) {
            const args = Object.fromEntries(
              Array.from({ length: keys }, (_, n) => [n.toString(36) + "_", 1]),
            );
            return propose({ tool: "mcp_sheet_update", args });
          },
        },
        {
          name: "Open holds (time for each)",
          size: LIMITS.openHolds,
          refusal: /rate_limit.*200/,
          attempt: (holds) => propose(terminal("git push --force"), holds),
        },
        {
          name: "Bytes of a request",
          size: LIMITS.requestBytes,
          refusal: /413.*2 MiB/,
          attempt: (bytes) => propose(JSON.parse(callOfBytes(bytes)) as object),
        },
        ...Object.entries(COMMAND_SHAPES).map(([shape, commandOf]) => ({
          name: `Bytes of ${shape}`,
          size: LIMITS.commandBytes,
          refusal: /413.*[12] MiB/,
          attempt: (bytes: number) => propose(terminal(commandOf(bytes))),
        })),
      ],
      { ...usageOf(replica.pid), seconds: 0 },
    );
  } finally {
    closeConnections();
    await replica.stop();
  }
}
