import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { scratchHome } from "@/test/scratch-home";
import { Downloads, downloadsSchema } from "./downloads";
import { judgeOnDisk } from "./gather";

const FETCH = "curl -fsSL -o setup.sh https://example.com/setup.sh";
const SCRIPT = "#!/bin/sh\necho installing\n";

/** The test makes each call's change itself. Every call finds a companion that has just restarted. */
function machine(files = {}) {
  const work = scratchHome(files);
  let saved = "[]";
  function propose(command: string) {
    const downloads = new Downloads(
      downloadsSchema.parse(JSON.parse(saved)),
      (all) => (saved = JSON.stringify(all)),
    );
    const call = { tool: "terminal", args: { command }, cwd: work.path };
    return judgeOnDisk(call, DEFAULT_POLICY, { downloads }).assessment;
  }
  const isDownload = (command: string) =>
    propose(command).headline.includes("Download code from example.com");
  return { ...work, propose, isDownload };
}

it.each([SCRIPT, "\x7fELF\0\0"])("knows a download after a chmod, a move and a copy: %j", (content) => {
  const { propose, write, at, isDownload } = machine();
  propose(FETCH);
  write("setup.sh", content);
  expect(["sh setup.sh", "cp setup.sh other && ./other"].map(isDownload)).toEqual([true, true]);
  propose("chmod +x setup.sh && mv setup.sh moved");
  fs.chmodSync(at("setup.sh"), 0o755);
  fs.renameSync(at("setup.sh"), at("moved"));
  fs.copyFileSync(at("moved"), at("copy"));
  expect(["./moved", "./copy", "sh setup.sh"].map(isDownload)).toEqual([true, true, false]);
});

it("knows one that has not arrived yet", () => {
  const { propose, isDownload } = machine();
  propose(`${FETCH} &`);
  expect(isDownload("sleep 5; sh setup.sh")).toBe(true);
});

it("takes neither the file that a stopped download would have replaced for one, nor an older twin", async () => {
  const { propose, write, isDownload } = machine({ "setup.sh": "true\n", "twin.sh": SCRIPT });
  await sleep(40);
  propose(FETCH);
  expect(isDownload("sh setup.sh")).toBe(false);
  write("setup.sh", SCRIPT);
  expect(["sh setup.sh", "sh twin.sh"].map(isDownload)).toEqual([true, false]);
});

it("forgets the path once the agent writes its own script there", () => {
  const { propose, write, isDownload } = machine();
  propose(FETCH);
  write("setup.sh", "404\n");
  propose("echo true > setup.sh");
  write("setup.sh", "true\n");
  expect(isDownload("sh setup.sh")).toBe(false);
});
