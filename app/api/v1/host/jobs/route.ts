import { waitParameter, withToken } from "@/app/api/_http/request";
import { listJobs } from "@/lib/features/hosts/jobs";

export const GET = withToken(({ actor, request }) => listJobs(actor, waitParameter(request)));
