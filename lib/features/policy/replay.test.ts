import { expect, it } from "vitest";
import { OPERATOR } from "@/lib/services/auth/actor";
import { watchedFolder } from "@/test/evidence";
import { newActor, withGate } from "@/test/gate";
import { proposeAction } from "../gate/propose";
import { replayDraft } from "./replay";

withGate();

it("does not put down to a draft what only the evidence decided", async () => {
  const work = watchedFolder({
    "push.sh": "git push --force\n",
    "wipe.sh": "rm -rf ~\n",
    "ok.sh": "touch a\n",
  });
  const agent = await newActor("agent");
  for (const name of ["push", "wipe", "ok"]) await proposeAction(agent, work.looked(`sh ${name}.sh`));
  expect(await replayDraft(OPERATOR, "mode: manual")).toMatchObject({
    before: { allow: 1, hold: 1, block: 1 },
    after: { allow: 0, hold: 2, block: 1 },
    changed: 1,
    needEvidence: 3,
  });
  expect((await replayDraft(OPERATOR, 'deny: ["sh push.sh"]')).changes).toMatchObject([
    { from: "hold", to: "block" },
  ]);
});
