import type { EnrolmentCode } from "@/lib/core/api/access";
import { runCli } from "@/test/cli";
import type { TestConsole } from "@/test/console";

/** Connects an agent as a user would, so that what is timed includes its companion. Gives the way to disconnect. */
export async function connectForBench(
  site: Pick<TestConsole, "url" | "operator">,
  agent: string,
  home: string,
  token: string,
): Promise<() => Promise<unknown>> {
  const { code } = await site.operator().request<EnrolmentCode>("POST", "/enrolments", {});
  const flags = ["--home", home, "--url", site.url];
  const { stdout, stderr } = await runCli([
    "connect",
    agent,
    ...flags,
    "--token",
    token,
    "--code",
    code,
    "--yes",
  ]);
  if (stderr || stdout.includes("Warning: The companion")) throw new Error(stderr || stdout);
  return () => runCli(["disconnect", agent, ...flags]);
}
