// Records the commands, flags, routes and fields that later releases must keep. Run it at each release:
//   npx tsx scripts/store-interface.ts
import { readFileSync, writeFileSync } from "node:fs";
import { breaks, presentInterface, RELEASED_INTERFACE, type Interface } from "@/test/stored/interface";

const present = presentInterface();
const broken = breaks(JSON.parse(readFileSync(RELEASED_INTERFACE, "utf8")) as Interface, present);
if (broken.length > 0) throw new Error(`This would break the last release:\n${broken.join("\n")}`);
writeFileSync(RELEASED_INTERFACE, `${JSON.stringify(present, null, 2)}\n`);
console.log(`Wrote ${RELEASED_INTERFACE}`);
