import { withToken } from "@/app/api/_http/request";
import { issueEnrolmentCode } from "@/lib/features/agents/enrol";

export const POST = withToken(({ actor }) => issueEnrolmentCode(actor));
