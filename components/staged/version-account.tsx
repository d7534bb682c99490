import type { ReactNode } from "react";
import type { SkillChange } from "@/lib/core/api/incidents";
import { ExactTime } from "../ui/time";
import { SOURCES } from "./version-sources";

const COMPARED = {
  same: "A call that the gate released asked for this content.",
  partly:
    "It fits a call that the gate released, as far as can be told. Masked secrets, spacing and what Hermes fills in were not compared.",
};

type Version = Pick<SkillChange, "at" | "notBefore" | "source" | "comparison" | "ledgerActor">;

/** When a change was made, as closely as that is known, and how. */
export function VersionAccount({ version }: { version: Version }): ReactNode {
  const { at, notBefore, source, comparison, ledgerActor } = version;
  const isCompared = source === "released_call" && (comparison === "same" || comparison === "partly");
  return (
    <p className="text-muted">
      {notBefore ? (
        <>
          Between <ExactTime at={notBefore} /> and{" "}
        </>
      ) : (
        source !== "ledger" && "Seen "
      )}
      <ExactTime at={at} />. {isCompared ? COMPARED[comparison] : SOURCES[source].account}{" "}
      {ledgerActor && `Hermes’s ledger names the actor “${ledgerActor}”.`}
    </p>
  );
}
