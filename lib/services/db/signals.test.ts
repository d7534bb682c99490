import { getEventListeners } from "node:events";
import { expect, it, vi } from "vitest";
import { createEmptyDatabase, query } from "@/test/postgres";
import { keepListening, onChange } from "./signals";

it("wakes a topic's subscribers, wakes them again after a lost connection, and outlasts a refused one", async () => {
  const url = (process.env.DATABASE_URL = await createEmptyDatabase());
  const [woken, stop] = [vi.fn(), new AbortController()];
  const wakes = (count: number) => vi.waitUntil(() => woken.mock.calls.length === count, { timeout: 20_000 });
  onChange(woken, "topic");
  const listening = keepListening(stop.signal);
  await wakes(1);
  await query(url, "NOTIFY countersign, 'error'; NOTIFY countersign, 'other'; NOTIFY countersign, 'topic'");
  await wakes(2);
  await query(
    url,
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'",
  );
  await wakes(3);

  // A connection that is refused must not leave a listener behind, as an outage repeats it each second.
  const refused = new AbortController();
  process.env.DATABASE_URL = Object.assign(new URL(url), { pathname: "absent" }).href;
  const retrying = keepListening(refused.signal);
  await new Promise((resolve) => setTimeout(resolve, 3500));
  expect(getEventListeners(refused.signal, "abort").length).toBeLessThanOrEqual(2);
  for (const each of [stop, refused]) each.abort();
  await Promise.all([listening, retrying]);
});
