import { z } from "zod";
import { Refusal } from "@/lib/core/refusal";
import { noteCanaryProgress } from "@/lib/features/canary/progress";
import { answerJob } from "@/lib/features/companions/answer-job";
import { claimJob } from "@/lib/features/companions/claim-job";
import { receiveContents, reportProfile } from "@/lib/features/companions/report";
import { takeJobs } from "@/lib/features/companions/take-jobs";
import { openFeed } from "@/lib/features/conduct/open";
import { receiveConduct } from "@/lib/features/conduct/receive";
import { receivePreviews } from "@/lib/features/staged/receive";
import { revokeOwnToken } from "@/lib/features/tokens/revoke";
import { importLedger } from "@/lib/features/versions/import-ledger";
import { version } from "@/package.json";
import { REVOKED, type Asked, type Endpoint } from "../declare";

function fromCompanion(method: Endpoint["method"], path: string, handle: Endpoint["handle"]): Endpoint {
  const body = method === "post" ? z.unknown() : undefined;
  return { method, path: `/host${path}`, caller: "host", body, optionalBody: true, handle };
}

const UPGRADE = `this companion is from another release than the console. Upgrade Countersign on this machine to the console's release (${version}).`;

/** A companion polls before it does anything else, so this is where one of another release is stopped. */
function poll({ actor, body, query, request }: Asked): Promise<unknown> {
  if (query().release !== version) throw new Refusal("conflict", `Nothing was done, since ${UPGRADE}`);
  return takeJobs(actor, body, request.signal);
}

/** The first release polls here. Once it has lost a connection it prints no refusal but one of its token, and exits. */
function refuseFirstRelease(): never {
  throw new Refusal("forbidden", `The token is fine, but ${UPGRADE}`);
}

/** Private: they change with each release, and are not in the OpenAPI document. */
export const COMPANION_ROUTES: Endpoint[] = [
  fromCompanion("post", "/profiles", ({ actor, body }) => reportProfile(actor, body)),
  fromCompanion("post", "/contents", ({ actor, body }) => receiveContents(actor, body)),
  fromCompanion("post", "/profiles/{id}/previews", ({ actor, id, body }) => receivePreviews(actor, id, body)),
  fromCompanion("post", "/profiles/{id}/ledger", ({ actor, id, body }) => importLedger(actor, id, body)),
  fromCompanion("get", "/jobs", refuseFirstRelease),
  fromCompanion("post", "/jobs/take", poll),
  fromCompanion("post", "/jobs/{id}/claim", ({ actor, id }) => claimJob(actor, id)),
  fromCompanion("post", "/jobs/{id}/progress", ({ actor, id, body }) => noteCanaryProgress(actor, id, body)),
  fromCompanion("post", "/jobs/{id}/answer", ({ actor, id, body }) => answerJob(actor, id, body)),
  fromCompanion("post", "/conduct/open", ({ actor, body }) => openFeed(actor, body)),
  fromCompanion("post", "/conduct", ({ actor, body }) => receiveConduct(actor, body)),
  fromCompanion("delete", "/token", ({ actor }) => revokeOwnToken(actor).then(() => REVOKED)),
];
