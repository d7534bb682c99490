import { expect, it } from "vitest";
import { closeDb, db } from "@/lib/services/db/client";
import { faultOf } from "@/lib/services/db/storage-fault";
import { shell } from "@/test/calls";
import { newActor, withGate } from "@/test/gate";
import { query } from "@/test/postgres";
import { proposeAction } from "../gate/propose";
import { sweep } from "../gate/sweep";
import { checkHealth, checkRecovery } from "./health";

withGate();

it("learns from the heartbeat that the database is read-only, and recovers with no call", async () => {
  const agent = await newActor("agent");
  const name = new URL(process.env.DATABASE_URL!).pathname.slice(1);
  const setReadOnly = (to: string) =>
    query(process.env.TEST_CLUSTER_URL!, `ALTER DATABASE ${name} SET default_transaction_read_only = ${to}`);
  await setReadOnly("on");
  await closeDb();

  await expect(sweep()).rejects.toThrow();
  await expect(proposeAction(agent, shell("ls"))).rejects.toThrow();
  await expect(checkRecovery()).rejects.toThrow();
  await expect(checkHealth()).rejects.toMatchObject({
    message: expect.stringContaining("database is read-only"),
    details: { storage: "read_only" },
  });
  // Pages still read, on sessions that would stay read-only.
  expect(await Promise.all([db().agent.count(), db().agent.count()])).toEqual([1, 1]);

  await setReadOnly("off");
  await checkRecovery();
  await checkHealth();
  await Promise.all([sweep(), sweep()]);
  expect(await proposeAction(agent, shell("ls"))).toMatchObject({ state: "released" });
});

it.each([
  ["53100", 'could not extend file "base/5/1": No space left on device', "disk_full"],
  ["XX000", 'could not extend file "base/5/1": Disk quota exceeded', "disk_full"],
  ["42501", 'could not open file "base/5/1": Read-only file system', "read_only"],
  ["58030", 'could not fsync file "base/5/1": Input/output error', "disk_error"],
  ["22P02", 'invalid input syntax for type uuid: "could not open file "x": Disk quota exceeded', undefined],
])("reads %s, %s", (code, message, fault) => expect(faultOf({ code, message })).toBe(fault));
