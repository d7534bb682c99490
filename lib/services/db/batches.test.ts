import pg from "pg";
import { afterEach, beforeEach, expect, it } from "vitest";
import { createEmptyDatabase, query } from "@/test/postgres";
import { inBatches, type RunStatement } from "./batches";

let url: string;
let pool: pg.Pool;
let run: RunStatement;

const add = (id: number) =>
  run({
    name: "add",
    text: "INSERT INTO notes VALUES ($1) RETURNING id, pg_backend_pid() AS pid",
    values: [id],
  });
const stored = async () => (await query(url, "SELECT id FROM notes ORDER BY id")).map(({ id }) => id);
const statuses = async (work: Promise<unknown>[]) =>
  (await Promise.allSettled(work)).map(({ status }) => status);

/** With one connection, a batch keeps the order of the calls. */
function openPool(max: number) {
  pool = new pg.Pool({ connectionString: url, max, pipeline: true });
  pool.on("connect", (client) => client.on("error", () => undefined));
  run = inBatches(pool);
}

beforeEach(async () => {
  url = await createEmptyDatabase();
  await query(url, "CREATE TABLE notes (id int PRIMARY KEY)");
});
afterEach(() => pool.end());

it("sends waiting statements on one connection, and gives each its own answer", async () => {
  openPool(2);
  const ids = Array.from({ length: 8 }, (_, id) => id);
  const rows = (await Promise.all(ids.map(add))).map((result) => result.rows[0]);
  expect(rows.map(({ id }) => id)).toEqual(ids);
  expect(new Set(rows.map(({ pid }) => pid)).size).toBe(1);
  expect(await stored()).toEqual(ids);
});

it("runs more statements than fit in its batches", async () => {
  openPool(2);
  const ids = Array.from({ length: 50 }, (_, id) => id);
  await Promise.all(ids.map(add));
  expect(await stored()).toEqual(ids);
});

it("commits the statements before and after one that fails", async () => {
  openPool(1);
  expect(await statuses([add(1), add(1), add(2)])).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(await stored()).toEqual([1, 2]);
});

it("fails what was behind a broken connection, and goes on with a new one", async () => {
  openPool(1);
  const end = () => run({ text: "SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(5)" });
  expect(await statuses([add(1), end(), add(2)])).toEqual(["fulfilled", "rejected", "rejected"]);
  await add(3);
  expect(await stored()).toEqual([1, 3]);
});

it("leaves no statement waiting when no connection can be made", async () => {
  url = url.replace("?", "_missing?");
  openPool(2);
  expect(await statuses(Array.from({ length: 20 }, (_, id) => add(id)))).toEqual(Array(20).fill("rejected"));
});
