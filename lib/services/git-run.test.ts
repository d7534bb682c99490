import { type AddressInfo, createServer } from "node:net";
import { expect, it, onTestFinished, vi } from "vitest";
import { scratchHome } from "@/test/scratch-home";
import { runGit } from "./git-run";

const listing = (address: string, seconds?: number) =>
  runGit({
    folder: scratchHome().path,
    remote: { address, branch: "main" },
    args: ["ls-remote", address],
    seconds,
  });

it("gives up on a remote that never answers", async () => {
  const server = createServer((socket) => socket.resume());
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  await expect(listing(`http://127.0.0.1:${port}/a.git`, 0.2)).rejects.toThrow("took over 0.2 seconds");
});

it("says so when git is not installed", async () => {
  vi.stubEnv("PATH", scratchHome().path);
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(listing(scratchHome().path)).rejects.toThrow("git cannot be run");
});
