import fs from "node:fs";
import { getAttributeSync, listAttributesSync, setAttributeSync } from "@napi-rs/xattr";
import { expect, it } from "vitest";
import { workplace } from "@/test/host-requests";

/** user::rw-, user:4321:rw-, group::---, mask::rw-, other::---, as Linux stores it. */
const ACL = Buffer.from(
  "02000000" + "01000600ffffffff02000600e110000004000000ffffffff10000600ffffffff20000000ffffffff",
  "hex",
);

const attributesOf = (path) =>
  Object.fromEntries(listAttributesSync(path).map((name) => [name, getAttributeSync(path, name)]));

it.runIf(process.platform === "linux")(
  "restores extended attributes and ACLs, and adds no inherited one",
  async () => {
    const { work, act } = workplace({ "d/shared": "s", "d/plain": "p", edited: "old" });
    setAttributeSync(work.at("d/shared"), "system.posix_acl_access", ACL);
    for (const name of ["d", "d/shared", "edited"])
      setAttributeSync(work.at(name), "user.origin", Buffer.from([0, 255]));
    setAttributeSync(work.path, "system.posix_acl_default", ACL);
    const all = () => ["d", "d/shared", "d/plain", "edited"].map((name) => attributesOf(work.at(name)));
    const before = all();
    const { undo } = await act([{ path: work.at("d") }, { path: work.at("edited") }], () => {
      fs.rmSync(work.at("d"), { recursive: true });
      work.write("edited", "new");
    });
    setAttributeSync(work.at("edited"), "user.tag", "A person's");
    before[3]["user.tag"] = Buffer.from("A person's");
    expect([(await undo()).status, all()]).toEqual(["done", before]);
  },
);

it.runIf(process.platform === "linux")("promises less where they cannot be read", async () => {
  const { work, survey } = workplace({ "d/a": "" });
  fs.writeFileSync(Buffer.from(`${work.at("d")}/\xff`, "latin1"), "");
  expect((await survey({ path: work.at("d") })).leftOut).toContain("extended attributes");
});
