import { withToken } from "@/app/api/_http/request";
import { exportIncident } from "@/lib/features/incidents/export";

export const GET = withToken(({ actor, id }) => exportIncident(actor, id));
