import { withToken } from "@/app/api/_http/request";
import { listAccess } from "@/lib/features/backup/access";

export const GET = withToken(({ actor }) => listAccess(actor));
