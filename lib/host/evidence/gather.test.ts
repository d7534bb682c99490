import { expect, it } from "vitest";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { Downloads } from "./downloads";
import { Exports } from "./exports";
import { gather, judgeOnDisk, toSend } from "./gather";
import { project } from "./project.test-helper";

const callIn = (cwd: string, command: string) => ({ tool: "terminal", args: { command }, cwd });

it("gathers for the companion all that a whole judgement asks", async () => {
  const { cwd } = await project({
    files: { ".env": "KEY=1\n", "look.sh": "cat notes.txt\n", "tidy.sh": "rm -r src\n", "src/a.py": "" },
    links: { "notes.txt": ".env" },
  });
  const past = { downloads: new Downloads() };
  for (const command of ["pwd", "cat src/*.py", "cat notes.txt", "sh look.sh", "sh tidy.sh", "rm .env"]) {
    const { assessment, gathered } = judgeOnDisk(callIn(cwd, command), DEFAULT_POLICY, past);
    expect(gather(callIn(cwd, command), past)).toEqual({ gathered, readOnly: assessment.readOnly });
  }
  expect(gather(callIn(`${cwd}/missing`, "sh tidy.sh"), past)).toBeUndefined();
});

it("remembers what a read exports", async () => {
  const { cwd } = await project();
  const sessions = new Exports();
  gather(callIn(cwd, "export MODE=live"), { downloads: new Downloads(), exports: sessions.of("s") });
  expect(sessions.of("s").environments).toMatchObject([{ MODE: { value: "live" } }]);
});

it("sends no NUL and no half of a surrogate pair", () => {
  const { evidence } = toSend({ link: [["/a", { known: ["/b\0\ud800"] }]] }, callIn("/", "cat a"));
  expect(evidence).toEqual({ link: [["/a", { known: ["/b\ufffd"] }]] });
});
