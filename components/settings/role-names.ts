import type { TOKEN_ROLES } from "@/lib/core/people/roles";

export const ROLE_NAMES: Record<(typeof TOKEN_ROLES)[number], string> = {
  agent: "Agent",
  host: "Host",
  approver: "Approver",
  security: "Security lead",
  auditor: "Auditor",
  admin: "Admin",
};
