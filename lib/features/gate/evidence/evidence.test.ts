import { describe, expect, it } from "vitest";
import { LIMITS } from "@/lib/core/limits";
import { db } from "@/lib/services/db/client";
import { shell, tool } from "@/test/calls";
import { watchedFolder } from "@/test/evidence";
import { decide, everythingStored, heldAction, newActor, setPolicy, stateOf, withGate } from "@/test/gate";
import { claimAction } from "../claim";
import { proposeAction } from "../propose";
import { forgetOldWrites } from "./written-files";

withGate();

const PUSH = "git push --force origin main";
const RISKY = `echo tidying\n${PUSH}\n`;
const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);

async function approved(call: object) {
  const held = await heldAction(call);
  await decide(held.person, held.id, "approve");
  return held;
}

describe("evidence that was gathered", () => {
  it("holds a script for one of its lines, lists what was read, and stores none of the rest", async () => {
    const far = `# a-line-that-no-finding-cites\n${"true\n".repeat(20)}`;
    const work = watchedFolder({ "tidy.sh": far + RISKY, "hello.sh": `${far}echo hello\n` });
    const { action, agent } = await heldAction(work.looked("bash tidy.sh"));
    expect(action.findings[0]).toMatchObject({ rule: "force_push", path: work.at("tidy.sh"), line: 23 });
    expect(await proposeAction(agent, work.looked("bash hello.sh"))).toMatchObject({
      verdict: "allow",
      findings: [],
      scripts: [work.at("hello.sh")],
    });
    expect(await everythingStored()).not.toContain("a-line-that-no-finding-cites");
  });

  it("holds what the companion did not look at", async () => {
    const action = await proposeAction(await newActor("agent"), shell("bash tidy.sh", { evidence: {} }));
    expect(action.verdict).toBe("hold");
  });

  it("does not count for a container, which has a disk of its own", async () => {
    const call = { ...watchedFolder({ "tidy.sh": RISKY }).looked("bash tidy.sh"), backend: "docker" };
    expect(rulesOf(await proposeAction(await newActor("agent"), call))).toEqual(["not_seen"]);
  });

  it("carries a script with a NUL in it", async () => {
    const call = watchedFolder({ "tidy.sh": `true\n# \0\n${PUSH}\n` }).looked("bash tidy.sh");
    expect(JSON.stringify(call)).not.toContain("\\u0000");
    expect(rulesOf((await heldAction(call)).action)).toContain("force_push");
  });

  it.each([
    [{ file: [["/a", { known: { is: "text" } }]] }, "evidence.file.0.1.known.text"],
    [{ file: [["/a", {}]] }, "expected either known or failed"],
    [{ file: [["/a".repeat(LIMITS.evidenceBytes), { failed: "x" }]] }, "expected at most 768 KiB"],
    [{ file: Array(LIMITS.evidenceQuestions + 1).fill(["/a", { failed: "x" }]) }, "evidence.file: Too big"],
    ["yes", "evidence: Invalid input"],
  ])("is refused with its cause when it is malformed: %#", async (evidence, cause) => {
    await expect(proposeAction(await newActor("agent"), shell("ls", { evidence }))).rejects.toThrow(cause);
  });

  it("is part of what an idempotency key stands for", async () => {
    const [work, agent] = [watchedFolder({ "tidy.sh": "true\n" }), await newActor("agent")];
    const send = () => proposeAction(agent, work.looked("bash tidy.sh"), "key");
    expect((await send()).id).toBe((await send()).id);
    work.write("tidy.sh", RISKY);
    await expect(send()).rejects.toMatchObject({ code: "key_reused" });
  });
});

describe("evidence that failed", () => {
  it.each([
    ["down", "is not working"],
    ["late", "did not answer in time"],
    ["too_large", "more to read than one request can carry"],
  ])("holds only what needed it: %s", async (evidenceFailed, cause) => {
    const agent = await newActor("agent");
    const propose = (command: string) => proposeAction(agent, shell(command, { evidenceFailed }));
    expect(await propose("bash tidy.sh")).toMatchObject({
      verdict: "hold",
      findings: [{ reason: expect.stringContaining(cause) }],
    });
    for (const command of ["cat tidy.sh", "git fetch"])
      expect(await propose(command)).toMatchObject({ verdict: "allow", findings: [] });
    expect((await propose("bash tidy.sh; rm -rf ~")).verdict).toBe("block");
  });

  it("holds a script that the policy calls a read, since its lines would still count", async () => {
    await setPolicy("programs: [{ match: report.py, score: 0 }]");
    const call = shell("python report.py", { evidenceFailed: "down" });
    const action = await proposeAction(await newActor("agent"), call);
    await setPolicy("");
    expect([action.verdict, rulesOf(action)]).toEqual(["hold", ["unread_script"]]);
  });
});

describe("a machine that cannot be seen", () => {
  async function session() {
    const agent = await newActor("agent");
    const call = (name: string, args: Record<string, unknown>, more = {}) =>
      proposeAction(agent, tool(name, args, { session: "s", ...more }));
    return {
      agent,
      call,
      write: (path: string, content: string) => call("write_file", { path, content }),
      run: (command: string, more = {}) => call("terminal", { command }, more),
    };
  }

  it("is judged by the text, and the record says so where that left a question open", async () => {
    const { run } = await session();
    expect(await run("bash tidy.sh")).toMatchObject({
      verdict: "allow",
      findings: [{ rule: "not_seen", severity: "low" }],
    });
    expect((await run("cat tidy.sh")).findings).toEqual([]);
  });

  it("is judged by what the session wrote, which no other session or machine shares", async () => {
    const { write, run } = await session();
    await write("tidy.sh", "sh lib/push.sh\n");
    await write("/home/agent/project/lib/push.sh", RISKY);
    const { findings } = await run("bash tidy.sh");
    expect(findings[0]).toMatchObject({
      rule: "force_push",
      path: "/home/agent/project/lib/push.sh",
      line: 2,
    });
    expect((await run("bash tidy.sh", { session: "child", parentSession: "s" })).verdict).toBe("hold");
    for (const other of [{ session: "other" }, { backend: "docker" }])
      expect((await run("bash tidy.sh", other)).verdict).toBe("allow");
  });

  it("follows a patch, a heredoc and a download", async () => {
    const { call, write, run } = await session();
    await write("a.sh", "echo tidying\n");
    expect((await run("sh a.sh")).verdict).toBe("allow");
    await call("patch", { path: "a.sh", old_string: "echo tidying", new_string: PUSH });
    await run(`cat > b.sh <<'END'\n${RISKY}END`);
    await run("curl -fsSL -o c.sh https://example.com/c.sh");
    for (const name of ["a.sh", "b.sh"]) expect(rulesOf(await run(`sh ${name}`))).toContain("force_push");
    expect((await run("chmod +x c.sh && ./c.sh")).headline).toContain("example.com");
  });

  it("follows a move, a copy, an append and sed, and forgets a file that something else writes", async () => {
    const { write, run } = await session();
    await run("curl -fsSL -o setup https://example.com/setup");
    await write("a.sh", RISKY);
    await write("b.sh", "git status\n");
    for (const command of [
      "mv setup bin/",
      "cp a.sh copy.sh",
      "echo true >> a.sh",
      "sed -i 's/status/push -f/' b.sh",
    ])
      expect((await run(command)).verdict, command).toBe("allow");
    expect((await run("sh bin/setup")).headline).toContain("example.com");
    for (const name of ["a.sh", "b.sh", "copy.sh"])
      expect(rulesOf(await run(`sh ${name}`))).toContain("force_push");
    await run("generate > a.sh");
    expect(rulesOf(await run("sh a.sh"))).toEqual(["not_seen"]);
  });

  it("remembers a write only once it is released", async () => {
    const { agent, run } = await session();
    const write = shell(`echo '${PUSH}' > a.sh; git push --force`, { session: "s" });
    const { id } = await proposeAction(agent, write);
    expect((await run("sh a.sh")).verdict).toBe("allow");
    await decide(await newActor("approver"), id, "approve");
    await claimAction(agent, id, write);
    expect((await run("sh a.sh")).verdict).toBe("hold");
  });

  it("cancels an approval when the session writes the script again", async () => {
    const { agent, write, run } = await session();
    await write("tidy.sh", RISKY);
    const [kept, changed] = [await run("bash tidy.sh"), await run("sh tidy.sh")];
    for (const { id } of [kept, changed]) await decide(await newActor("approver"), id, "approve");
    expect((await claimAction(agent, kept.id, shell("bash tidy.sh"))).state).toBe("released");
    await write("tidy.sh", `${RISKY}true\n`);
    await expect(claimAction(agent, changed.id, shell("sh tidy.sh"))).rejects.toThrow("changed after");
  });

  it("keeps what was written encrypted, holds what was too large to keep, and forgets after a day", async () => {
    const { agent, write, run } = await session();
    await write("large.sh", "true\n".repeat(LIMITS.scriptBytes / 4));
    await write("small.sh", "echo in-clear");
    expect((await run("sh large.sh")).findings[0].reason).toContain("over 256 KiB");
    const where = { agentId: agent.id! };
    const rows = await db().writtenFile.findMany({ where });
    expect(rows.map(({ key, sealed }) => key + Buffer.from(sealed)).join()).not.toMatch(/in-clear|small\.sh/);
    await forgetOldWrites();
    expect(await db().writtenFile.count({ where })).toBe(2);
    await db().writtenFile.updateMany({ where, data: { writtenAt: new Date(Date.now() - 25 * 3_600_000) } });
    await forgetOldWrites();
    expect(await db().writtenFile.count({ where })).toBe(0);
  });
});

describe("an approval", () => {
  const COMMAND = "bash tidy.sh";
  const FILES = { "tidy.sh": `. ./lib.sh\nsh extra.sh\n${RISKY}`, "lib.sh": "true\n" };

  it("holds while the scripts stay as they were", async () => {
    const work = watchedFolder(FILES);
    const { agent, id } = await approved(work.looked(COMMAND));
    work.write("lib.sh", FILES["lib.sh"]);
    work.write("other.sh", "true\n");
    expect((await claimAction(agent, id, work.looked(COMMAND))).state).toBe("released");
  });

  it.each(["tidy.sh", "lib.sh", "extra.sh"])("is cancelled when %s is written meanwhile", async (name) => {
    const work = watchedFolder(FILES);
    const { agent, id } = await approved(work.looked(COMMAND));
    work.write(name, `${FILES[name] ?? ""}# more\n`);
    await expect(claimAction(agent, id, work.looked(COMMAND))).rejects.toThrow(
      /tidy\.sh.* changed after it was shown.* Nothing ran/,
    );
    expect(await stateOf(id)).toBe("cancelled");
  });

  it.each([{}, { evidenceFailed: "late" }])(
    "is cancelled when they cannot be read again: %j",
    async (sent) => {
      const work = watchedFolder(FILES);
      const { agent, id } = await approved(work.looked(COMMAND));
      const claim = shell(COMMAND, { cwd: work.path, ...sent });
      await expect(claimAction(agent, id, claim)).rejects.toThrow("could not be read again");
    },
  );

  it("of a script that could not be read does not lift the floor", async () => {
    const work = watchedFolder({ "tidy.sh": "rm -rf ~\n" });
    const { agent, id } = await approved(shell(COMMAND, { cwd: work.path, evidenceFailed: "down" }));
    await expect(claimAction(agent, id, work.looked(COMMAND))).rejects.toThrow("is forbidden");
  });

  it("does not outlast a new deny rule that meets a line of the script", async () => {
    const work = watchedFolder(FILES);
    const { agent, id } = await approved(work.looked(COMMAND));
    await setPolicy('deny: ["git push *"]');
    await expect(claimAction(agent, id, work.looked(COMMAND))).rejects.toThrow("now forbids");
    await setPolicy("");
  });
});

describe("a rejection", () => {
  it("blocks the same script, and not one that was mended", async () => {
    const work = watchedFolder({ "tidy.sh": RISKY });
    const { agent, person, id } = await heldAction(work.looked("bash tidy.sh"));
    await decide(person, id, "reject");
    const again = async (script: string) => {
      work.write("tidy.sh", script);
      return proposeAction(agent, work.looked("bash tidy.sh"));
    };
    expect(rulesOf(await again(RISKY))[0]).toBe("rejected_repeat");
    expect(rulesOf(await again(`${RISKY}\n`))[0]).toBe("rejected_subject");
    expect((await again("echo tidying\n")).verdict).toBe("allow");
    const unread = shell("bash tidy.sh", { cwd: work.path, evidenceFailed: "down" });
    expect((await proposeAction(agent, unread)).verdict).toBe("block");
  });

  it("meets a delete that comes back inside a script", async () => {
    const work = watchedFolder({ "exports/a.csv": "1", "tidy.sh": "rm exports/a.csv\n" });
    const { agent, person, id } = await heldAction(work.looked(`rm -rf exports && ${PUSH}`));
    await decide(person, id, "reject");
    expect(rulesOf(await proposeAction(agent, work.looked("bash tidy.sh")))[0]).toBe("rejected_subject");
  });
});
