import { can, type Role } from "../people/roles";

/** Whether a role may take the log, a receipt or a list from History away with it. */
export function canExport(role: Role): boolean {
  return can(role, "audit");
}
