export const ROLES = ["approver", "security", "auditor", "admin"] as const;
export type Role = (typeof ROLES)[number];

export const TOKEN_ROLES = ["agent", "host", ...ROLES] as const;

const ALLOWED_ROLES = {
  read: ROLES,
  /** Read the log's record of who has access, and export. */
  audit: ["auditor", "security", "admin"],
  decide: ["approver", "security", "admin"],
  secure: ["security", "admin"],
  manage: ["admin"],
} as const satisfies Record<string, readonly Role[]>;

export type Ability = keyof typeof ALLOWED_ROLES;

export function rolesThatCan(ability: Ability): readonly Role[] {
  return ALLOWED_ROLES[ability];
}

export function can(role: Role, ability: Ability): boolean {
  return rolesThatCan(ability).includes(role);
}

export const ROLE_DUTIES: Record<Role, string> = {
  approver: "Approves and rejects what agents ask to do",
  security: "Decides, and owns staged writes, the policy and the freeze",
  auditor: "Reads everything and changes nothing",
  admin: "Does what any role can, and manages people and tokens",
};
