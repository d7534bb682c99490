import { beforeAll, describe, expect, it } from "vitest";
import type { Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { shell } from "@/test/calls";
import { watchedFolder } from "@/test/evidence";
import { decide, newActor, setPolicy, withGate } from "@/test/gate";
import { proposeAction } from "../gate/propose";
import { createGrant } from "./create";
import { previewGrant } from "./preview";
import { allowForSession, readSessionOffer } from "./session";
import { listSuggestions } from "./suggest";

withGate();

const FIRST = "git push --force origin main\n";
const SECOND = "git push --force --all\n";

let lead: Actor;
beforeAll(async () => void (lead = await newActor("security")));

async function agentWithScript() {
  const [agent, work] = [await newActor("agent"), watchedFolder()];
  const terms = { pattern: "sh ship.sh *", agentId: agent.id, subagents: false, minutes: 30 };
  const run = (script: string, command = "sh ship.sh") => {
    work.write("ship.sh", script);
    return proposeAction(agent, work.looked(command, { session: "s" }));
  };
  return {
    agent,
    work,
    run,
    verdict: async (...given: Parameters<typeof run>) => (await run(...given)).verdict,
    grant: (more = {}) => createGrant(lead, { ...terms, ...more }),
    preview: (more = {}) => previewGrant(lead, { ...terms, ...more }),
  };
}

describe("a grant for a script", () => {
  it("covers the content that was last seen before it, and later what a person approves", async () => {
    const { run, verdict, grant, preview, work } = await agentWithScript();
    await run(SECOND);
    const { id } = await run(FIRST);
    expect(await preview()).toMatchObject({
      newlyAllowed: 1,
      reviewed: [{ id, scripts: [work.at("ship.sh")] }],
    });
    expect((await grant()).scripts).toBe("reviewed");
    expect(await verdict(FIRST, "sh ship.sh today")).toBe("allow");

    const changed = await run(SECOND);
    expect(changed.verdict).toBe("hold");
    await decide(lead, changed.id, "approve");
    expect(await verdict(SECOND, "sh ship.sh tomorrow")).toBe("allow");
  });

  it("does not count an approval of a call that it is not about", async () => {
    const { run, verdict, grant } = await agentWithScript();
    await grant();
    await decide(lead, (await run(FIRST, "sh ship.sh; git push --force")).id, "approve");
    expect(await verdict(FIRST)).toBe("hold");
  });

  it("covers what its maker was shown, and not what came after the preview", async () => {
    const { run, verdict, grant } = await agentWithScript();
    const { id } = await run(FIRST);
    await run(SECOND);
    await grant({ reviewedIn: [id] });
    expect([await verdict(FIRST), await verdict(SECOND)]).toEqual(["allow", "hold"]);
    await expect(grant({ pattern: "sh other.sh", reviewedIn: [id] })).rejects.toThrow(
      "is not a call of a script",
    );
  });

  it("takes no rejected content for reviewed", async () => {
    const { run, preview } = await agentWithScript();
    await decide(lead, (await run(FIRST)).id, "reject");
    expect((await preview()).reviewed).toEqual([]);
  });

  it("does not cover a script that could not be read", async () => {
    const { agent, work, run, grant } = await agentWithScript();
    await run(FIRST);
    await grant();
    const unread = shell("sh ship.sh", { cwd: work.path, evidenceFailed: "down" });
    expect((await proposeAction(agent, unread)).verdict).toBe("hold");
  });

  it("covers any content if its maker chooses so, within its paths and above the floor", async () => {
    const { verdict, grant, work } = await agentWithScript();
    expect((await grant({ scripts: "any", paths: [work.path] })).scope).toContain(
      "whatever its scripts hold",
    );
    const outside = `${FIRST}echo x > /srv/elsewhere/notes\n`;
    expect([await verdict(SECOND), await verdict(outside), await verdict("rm -rf ~")]).toEqual([
      "allow",
      "hold",
      "block",
    ]);
  });

  it("with paths covers no content that could not be held against them", async () => {
    const { verdict, grant, work } = await agentWithScript();
    await grant({ scripts: "any", paths: [work.path] });
    expect(await verdict(`${"# padding\n".repeat(30_000)}echo x > /srv/elsewhere/notes\n`)).toBe("hold");
  });

  it("from before scripts were read goes on covering content with no risky line", async () => {
    const { verdict, grant } = await agentWithScript();
    await db().grant.update({ where: { id: (await grant()).id }, data: { scripts: null } });
    await setPolicy("mode: manual");
    expect([await verdict("touch done\n"), await verdict(FIRST)]).toEqual(["allow", "hold"]);
    await setPolicy("");
  });

  it("for the rest of a session covers only the content that was approved", async () => {
    const { run, verdict } = await agentWithScript();
    const { id } = await run(FIRST);
    await decide(lead, id, "approve");
    await allowForSession(lead, { actionId: id });
    expect(await verdict(FIRST)).toBe("allow");
    const changed = await run(SECOND);
    await decide(lead, changed.id, "approve");
    expect([await verdict(SECOND), (await readSessionOffer(lead, changed.id)).possible]).toEqual([
      "hold",
      true,
    ]);
  });

  it("is not suggested for a script that does what would not be suggested by itself", async () => {
    const { agent, run } = await agentWithScript();
    for (let time = 0; time < 2; time++) await decide(lead, (await run(FIRST)).id, "approve");
    expect((await listSuggestions(lead)).items.filter(({ agentId }) => agentId === agent.id)).toEqual([]);
  });
});
