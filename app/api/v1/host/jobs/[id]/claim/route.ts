import { withToken } from "@/app/api/_http/request";
import { claimJob } from "@/lib/features/hosts/jobs";

export const POST = withToken(({ actor, id }) => claimJob(actor, id));
