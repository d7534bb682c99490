import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { actionSchema, approvalSchema } from "@/lib/core/api/actions";
import { apiClient, type ApiClient } from "@/test/api";
import { shell, tool } from "@/test/calls";
import { startConsole, type TestConsole } from "@/test/console";
import { createTestDatabase, query } from "@/test/postgres";

const secret = "a-secret-that-both-replicas-share-0123456789";
const policy = "rate_limit: { changes_per_minute: 100, calls_per_minute: 1000 }\n";
let databaseUrl: string;
let replicas: TestConsole[];
let made = 0;

beforeAll(async () => {
  databaseUrl = await createTestDatabase();
  replicas = await Promise.all([1, 2].map(() => startConsole({ databaseUrl, secret, policy })));
}, 600_000);
afterAll(() => Promise.all(replicas.map((replica) => replica.stop())));

/** One new caller, on each replica. */
async function caller(role: Parameters<TestConsole["token"]>[0]) {
  const token = await replicas[0]!.token(role, `${role}-${++made}`);
  return replicas.map(({ url }) => apiClient(url, token)) as [ApiClient, ApiClient];
}

const statuses = (answers: { status: number }[]) => answers.map(({ status }) => status).sort();
const call = shell("rm -r build");

describe("across two replicas", () => {
  it("a waiting agent hears the decision, claims it and reports", async () => {
    const [[agent], [, person]] = [await caller("agent"), await caller("approver")];
    const { id } = actionSchema.parse(await agent.propose(call));
    const waiting = agent.get(`/actions/${id}?wait=25`);
    const { nonce } = approvalSchema.parse((await person.get("/approvals")).body.items.at(-1));
    expect((await person.post(`/approvals/${id}`, { decision: "approve", nonce })).status).toBe(200);
    expect((await waiting).body.state).toBe("approved");
    expect((await agent.post(`/actions/${id}/claim`, call)).body.state).toBe("released");
    expect(
      (await agent.post(`/actions/${id}/outcome`, { status: "ok", result: "binary \0 \ud800" })).body.state,
    ).toBe("settled");
  });

  it("twenty simultaneous claims release once", async () => {
    const [agent, [person]] = [await caller("agent"), await caller("approver")];
    const { id } = await agent[0].propose(call);
    await person.decide(id, "approve");
    const claims = await Promise.all(
      Array.from({ length: 20 }, (_, index) =>
        agent[index % 2]!.post(`/actions/${id}/claim`, call, `key-${index}`),
      ),
    );
    expect(statuses(claims)).toEqual([200, ...Array(19).fill(409)]);
  });

  it("an approve racing a reject leaves one decision", async () => {
    const [[agent], [approver], [, rejecter]] = [
      await caller("agent"),
      await caller("approver"),
      await caller("security"),
    ];
    for (let round = 0; round < 15; round++) {
      const { id } = await agent.propose(shell(`rm -r round-${round}`));
      const [yes, no] = [await approver.nonce(id), await rejecter.nonce(id)];
      const answers = await Promise.all([
        approver.post(`/approvals/${id}`, { decision: "approve", nonce: yes }),
        rejecter.post(`/approvals/${id}`, { decision: "reject", nonce: no }),
      ]);
      const won = answers[0].status === 200 ? "approved" : "rejected";
      expect([statuses(answers), await agent.state(id)]).toEqual([[200, 409], won]);
      const logged = await query(
        databaseUrl,
        `SELECT type FROM "AuditEvent" WHERE "actionId" = $1 AND type ~ 'approved|rejected'`,
        [id],
      );
      expect(logged).toEqual([{ type: `action.${won}` }]);
    }
  });

  it("changed arguments, another person's nonce, an agent's token and a late tap are refused", async () => {
    const [[agent], [person], [, other]] = [
      await caller("agent"),
      await caller("approver"),
      await caller("approver"),
    ];
    const { id } = await agent.propose(call);
    const approval = { decision: "approve", nonce: await person.nonce(id) };
    expect((await other.post(`/approvals/${id}`, approval)).status).toBe(403);
    expect((await agent.post(`/approvals/${id}`, approval)).status).toBe(403);
    expect((await agent.get("/approvals")).status).toBe(403);
    await person.post(`/approvals/${id}`, approval);
    expect(await agent.post(`/actions/${id}/claim`, shell("rm -r src"))).toMatchObject({
      status: 409,
      body: { state: "cancelled" },
    });

    const brief = await agent.propose({ ...call, holdSeconds: 3 });
    const nonce = await person.nonce(brief.id);
    expect((await agent.get(`/actions/${brief.id}?wait=25`)).body.state).toBe("expired");
    expect((await person.post(`/approvals/${brief.id}`, { decision: "approve", nonce })).status).toBe(410);
  });

  it("one idempotency key makes one action", async () => {
    const agent = await caller("agent");
    const answers = await Promise.all(
      Array.from({ length: 10 }, (_, index) => agent[index % 2]!.post("/actions", shell("ls"), "k1")),
    );
    expect(new Set(answers.map(({ status, body }) => `${status} ${body.id}`)).size).toBe(1);
    expect((await agent[1].post("/actions", shell("ls -a"), "k1")).status).toBe(422);
  });

  it("the rate limit releases exactly its number of racing calls", async () => {
    const agent = await caller("agent");
    const answers = await Promise.all(
      Array.from({ length: 160 }, (_, index) => agent[index % 2]!.propose(shell(`touch f${index}`))),
    );
    const blocked = answers.filter(({ verdict }) => verdict !== "allow");
    expect(blocked).toHaveLength(60);
    for (const action of blocked)
      expect(action).toMatchObject({
        state: "blocked",
        retryAfter: expect.any(Number),
        findings: [{ rule: "rate_limit" }],
      });
  });

  it("a freeze or a revoked token on one stops the next call on the other", async () => {
    const [[agent, sameAgent], [lead]] = [await caller("agent"), await caller("security")];
    expect((await sameAgent.propose(shell("ls"))).verdict).toBe("allow");
    await lead.post("/freeze");
    expect((await sameAgent.propose(shell("ls"))).verdict).toBe("block");
    await lead.call("DELETE", "/freeze");
    await agent.call("DELETE", "/agent/token");
    expect((await sameAgent.post("/actions", shell("ls"))).status).toBe(401);
  });
});

describe("bad input", () => {
  it.each<[string, unknown, number, string]>([
    ["no body", "", 400, "needs a JSON body"],
    ["malformed JSON", '{"tool": "terminal",', 400, "not valid JSON"],
    ["bytes that are not UTF-8", Uint8Array.of(0x22, 0xff, 0x22), 400, "UTF-8"],
    ["a list", [], 400, "expected object"],
    ["no tool", { args: {} }, 400, "tool"],
    ["arguments that are a string", { tool: "terminal", args: "ls" }, 400, "args"],
    ["an unknown context", shell("ls", { context: "trusted" }), 400, "context"],
    ["a negative wait", shell("ls", { holdSeconds: -1 }), 400, "holdSeconds"],
    ["NUL", shell("ls\0"), 400, "NUL"],
    ["a lone surrogate", shell("ls", { session: "\ud800" }), 400, "surrogate"],
    ["deep nesting", `{"tool":"read_file","args":{"a":${"[".repeat(100_000)}`, 400, "64 levels"],
    ["a long command", shell(`echo ${"a".repeat(1024 * 1024)}`), 413, "1 MiB"],
    ["a large request", tool("read_file", { path: "a".repeat(2 * 1024 * 1024) }), 413, "2 MiB"],
  ])("%s is refused with its cause", async (_name, body, status, cause) => {
    const [agent] = await caller("agent");
    const answer = await agent.post("/actions", body);
    expect(answer).toMatchObject({ status, body: { status, detail: expect.stringContaining(cause) } });
    expect(answer.headers.get("content-type")).toBe("application/problem+json");
  });

  it("refuses a broken form at a page and at the sign-in", async () => {
    const post = (path: string, type: string) =>
      fetch(replicas[0]!.url + path, { method: "POST", body: "{junk", headers: { "content-type": type } });
    const answers = [
      await post("/sign-in", "multipart/form-data; boundary=x"),
      await post("/api/auth/callback/password", "application/json"),
    ];
    expect(statuses(answers)).toEqual([400, 400]);
  });

  it("never releases a command that is not text", async () => {
    const [agent] = await caller("agent");
    for (const command of [undefined, null, 7, ["ls"]])
      expect((await agent.propose(tool("terminal", { command }))).verdict).toMatch(/hold|block/);
  });

  it("answers odd ids, waits, cursors, tokens and routes with a problem", async () => {
    const [[agent], [person]] = [await caller("agent"), await caller("approver")];
    const { id } = await agent.propose(shell("ls"));
    const answers = [
      await agent.get("/actions/%00"),
      await agent.post("/actions/1/cancel"),
      await person.post("/approvals/x'", { decision: "approve", nonce: "" }),
      await agent.get("/nothing"),
      await agent.get("/actions/%E0"),
      await agent.get(`/actions/${id}?wait=soon`),
      await person.get("/approvals?cursor=1_2"),
      await apiClient(replicas[0]!.url).post("/actions", shell("ls")),
      await apiClient(replicas[0]!.url, "csa_guess").post("/actions", shell("ls")),
      await person.post("/actions", shell("ls")),
    ];
    expect(answers.map(({ body }) => body.status)).toEqual([
      404, 404, 404, 404, 400, 400, 400, 401, 401, 403,
    ]);
  });
});

describe("faults", () => {
  it("lost-on-restart: a hold survives kill -9 with its deadline and nonce, and is approved once", async () => {
    const [[agent], [person]] = [await caller("agent"), await caller("approver")];
    const { id, expiresAt } = await agent.propose(call);
    const approval = { decision: "approve", nonce: await person.nonce(id) };
    await Promise.all(replicas.map((replica) => replica.kill()));
    await Promise.all(replicas.map((replica) => replica.restart()));
    expect((await agent.get(`/actions/${id}`)).body).toMatchObject({ state: "held", expiresAt });
    expect(
      statuses([
        await person.post(`/approvals/${id}`, approval),
        await person.post(`/approvals/${id}`, approval),
      ]),
    ).toEqual([200, 409]);
    expect((await agent.post(`/actions/${id}/claim`, call)).status).toBe(200);
  });

  it("with the database away nothing is released, and afterwards a waiting action goes on", async () => {
    const [[agent], [person]] = [await caller("agent"), await caller("approver")];
    const { id } = await agent.propose(call);
    const name = new URL(databaseUrl).pathname.slice(1);
    const cluster = process.env.TEST_CLUSTER_URL!;
    await query(cluster, `ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
    await query(cluster, "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1", [
      name,
    ]);
    expect((await agent.post("/actions", shell("ls"))).status).toBe(503);
    expect((await fetch(`${replicas[0]!.url}/api/health`)).status).toBe(503);

    await query(cluster, `ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
    const waiting = agent.get(`/actions/${id}?wait=25`);
    await person.decide(id, "reject", "Not now");
    expect((await waiting).body).toMatchObject({ state: "rejected", reason: "Not now" });
  });
});
