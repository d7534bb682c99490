import { z } from "zod";
import { waitParameter } from "@/app/api/_http/request";
import { openFeed } from "@/lib/features/conduct/open";
import { receiveConduct } from "@/lib/features/conduct/receive";
import { claimJob, finishJob, listJobs } from "@/lib/features/hosts/jobs";
import { receiveContents, reportProfile } from "@/lib/features/hosts/report";
import { answerRequest, takeRequests } from "@/lib/features/hosts/requests";
import { receivePreviews } from "@/lib/features/staged/receive";
import { revokeOwnToken } from "@/lib/features/tokens/revoke";
import { finishTrial, noteTrialProgress, takeTrial } from "@/lib/features/trials/lane";
import { importLedger } from "@/lib/features/versions/import-ledger";
import { REVOKED, type Endpoint } from "../declare";

function fromCompanion(method: Endpoint["method"], path: string, handle: Endpoint["handle"]): Endpoint {
  const body = method === "post" ? z.unknown() : undefined;
  return { method, path: `/host${path}`, caller: "host", body, optionalBody: true, handle };
}

/** Private: they change with each release, and are not in the OpenAPI document. */
export const COMPANION_ROUTES: Endpoint[] = [
  fromCompanion("post", "/profiles", ({ actor, body }) => reportProfile(actor, body)),
  fromCompanion("post", "/contents", ({ actor, body }) => receiveContents(actor, body)),
  fromCompanion("post", "/profiles/{id}/previews", ({ actor, id, body }) => receivePreviews(actor, id, body)),
  fromCompanion("post", "/profiles/{id}/ledger", ({ actor, id, body }) => importLedger(actor, id, body)),
  fromCompanion("get", "/jobs", ({ actor, request }) => listJobs(actor, waitParameter(request))),
  fromCompanion("post", "/jobs/{id}/claim", ({ actor, id }) => claimJob(actor, id)),
  fromCompanion("post", "/jobs/{id}/outcome", ({ actor, id, body }) => finishJob(actor, id, body)),
  fromCompanion("post", "/requests/take", ({ actor, body, request }) =>
    takeRequests(actor, body, request.signal),
  ),
  fromCompanion("post", "/requests/{id}/answer", ({ actor, id, body }) => answerRequest(actor, id, body)),
  fromCompanion("post", "/trials/take", ({ actor, body, request }) => takeTrial(actor, body, request.signal)),
  fromCompanion("post", "/trials/{id}/progress", ({ actor, id, body }) => noteTrialProgress(actor, id, body)),
  fromCompanion("post", "/trials/{id}/result", ({ actor, id, body }) => finishTrial(actor, id, body)),
  fromCompanion("post", "/conduct/open", ({ actor, body }) => openFeed(actor, body)),
  fromCompanion("post", "/conduct", ({ actor, body }) => receiveConduct(actor, body)),
  fromCompanion("delete", "/token", ({ actor }) => revokeOwnToken(actor).then(() => REVOKED)),
];
