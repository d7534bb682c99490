import { randomUUID } from "node:crypto";
import { expect, it } from "vitest";
import type { Actor } from "@/lib/services/auth/actor";
import { closeDb, db, gateDb } from "@/lib/services/db/client";
import { shell } from "@/test/calls";
import { newActor, withGate } from "@/test/gate";
import { proposeAction } from "./propose";
import { readAction } from "./read";
import { settleAction } from "./settle";

withGate();

/** One call at a time stays on one of the gate's connections, whose plans these are. */
async function indexesInPlans() {
  const prepared = await gateDb.$queryRaw<{ name: string; count: number }[]>`
    SELECT name, cardinality(parameter_types) AS count FROM pg_prepared_statements WHERE statement LIKE '%"Action"%'`;
  const indexes = new Set<string>();
  for (const { name, count } of prepared.filter((statement) => statement.count > 0)) {
    const explain = [`EXPLAIN (FORMAT JSON) EXECUTE "${name}"(${Array(count).fill("NULL")})`];
    const plan = JSON.stringify(await gateDb.$queryRaw(Object.assign(explain, { raw: explain })));
    for (const [, index] of plan.matchAll(/"Index Name":"((?:Action|Decision)_\w+)"/g)) indexes.add(index!);
  }
  return [...indexes].sort();
}

function copyAction(id: string, copies: number) {
  return db().$executeRaw`
    INSERT INTO "Action" SELECT copy.* FROM "Action" a, generate_series(1, ${copies}::int) n,
      LATERAL jsonb_populate_record(a, jsonb_build_object('id', gen_random_uuid(), 'createdAt', clock_timestamp(),
        'idempotencyKey', gen_random_uuid(), 'digest', md5((n % 17)::text))) copy
    WHERE a.id = ${id}::uuid`;
}

/** On new connections, since an old one remembers how tall each index was. */
async function runEachStatement(agent: Actor) {
  await closeDb();
  const { id } = await proposeAction(agent, shell("ls"), randomUUID());
  await settleAction(agent, id, { status: "ok" });
  const held = await proposeAction(agent, shell("rm -r build"), randomUUID());
  await readAction(agent, held.id, { seconds: 0.01, signal: new AbortController().signal });
  return id;
}

it("plans the gate's statements so that none reads an agent's whole past, however small the table was", async () => {
  const agent = await newActor("agent");
  const byKey = ["agentId_idempotencyKey_key", "digest_createdAt_idx", "pkey", "state_dueAt_idx"];
  for (const step of [60, 60, 60, 60, 300, 1500, "analyse", 0]) {
    const id = await runEachStatement(agent);
    expect(await indexesInPlans(), `before ${step}`).toEqual([
      ...byKey.map((index) => `Action_${index}`),
      "Decision_pkey",
    ]);
    if (step === "analyse") await db().$executeRaw`ANALYZE "Action"`;
    else await copyAction(id, Number(step));
  }
});
