import { expect, it } from "vitest";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { Exports } from "./exports";
import { project } from "./project.test-helper";

const RISKY = "git push --force";
const REMOTE = "postgres://app:hush@db.example.com/shop";
const files = {
  "mode.sh": `[ "\${MODE:-dry}" = dry ] || ${RISKY}`,
  "live.sh": `[ "\${MODE:-live}" = dry ] || ${RISKY}`,
  Makefile: `all:\nifdef FORCE\n\t${RISKY}\nendif\n`,
  ".env": "DATABASE_URL=postgres://localhost/shop_dev",
  ".env.production": `DATABASE_URL=${REMOTE}`,
};

async function session() {
  const { judge } = await project({ files });
  let saved: ConstructorParameters<typeof Exports>[0];
  const call = (command: string, name = "main", parent?: string) => {
    // Each call is met by a companion that has just started again.
    const exports = new Exports(saved, (sessions) => (saved = sessions)).of(name, parent);
    const judged = judge(command, DEFAULT_POLICY, exports);
    exports.note(judged);
    return judged;
  };
  return { call, saved: () => JSON.stringify(saved) };
}

it.each([
  [["export MODE=live"], "sh mode.sh", "hold"],
  [["export MODE=$(cat mode)"], "sh mode.sh", "hold"],
  [["export FORCE=1"], "make", "hold"],
  [[`export DATABASE_URL=${REMOTE}`], "alembic upgrade head", "hold"],
  [["export DB_HOST=db.example.com"], "php artisan migrate", "hold"],
  [["set -a; . .env.production; set +a"], "alembic upgrade head", "hold"],
  [["export $(xargs < .env.production)"], "alembic upgrade head", "hold"],
  [["export MODE=live", `unset MODE; ${RISKY}`], "sh mode.sh", "hold"],
  [["export MODE=live", "make && unset MODE"], "sh mode.sh", "hold"],
  [["export MODE=dry"], "sh live.sh", "hold"],
  [["export MODE=dry CI=1 PATH=$PWD/bin:$PATH"], "sh mode.sh && make", "allow"],
  [["export MODE=live", "unset MODE"], "sh mode.sh", "allow"],
  [["export MODE=live"], "MODE=dry sh mode.sh", "allow"],
  [["MODE=live", "MODE=live ls", "(export MODE=live)"], "sh mode.sh", "allow"],
  [["set -a; . .env; set +a"], "sh mode.sh && alembic upgrade head", "allow"],
  [["export DATABASE_URL=postgres://localhost/shop_test"], "prisma migrate reset", "allow"],
])("after %j, %s gets %s", async (earlier, command, verdict) => {
  const { call } = await session();
  for (const each of earlier) call(each);
  expect(call(command).verdict).toBe(verdict);
});

it("keeps them for the session and its subagents alone", async () => {
  const { call } = await session();
  call("export MODE=live");
  expect(call("sh mode.sh", "other").verdict).toBe("allow");
  expect(call("sh mode.sh", "sub", "main").verdict).toBe("hold");
  expect(call("ls").gathered.exported).toBeUndefined();
});

it("keeps no secret", async () => {
  const { call, saved } = await session();
  call(`export DATABASE_URL=${REMOTE} API_KEY=hush HOOK=https://example.com/hush X=hush${"a1".repeat(12)}`);
  expect(saved()).toContain("db.example.com");
  expect(saved()).not.toContain("hush");
});
