import type { Route } from "../declare";
import { ACCESS_ROUTES } from "./access";
import { ACTIONS_ROUTES } from "./actions";
import { AGENT_ROUTES } from "./agent";
import { ALLOWLIST_ROUTES } from "./allowlist";
import { AUDIT_ROUTES } from "./audit";
import { CHATS_ROUTES } from "./chats";
import { DEVICES_ROUTES } from "./devices";
import { GRANTS_ROUTES } from "./grants";
import { HISTORY_ROUTES } from "./history";
import { INCIDENTS_ROUTES } from "./incidents";
import { MCP_ROUTES } from "./mcp";
import { UNDO_ROUTES } from "./undo";
import { WHATSAPP_ROUTES } from "./whatsapp";

export const PUBLIC_ROUTES: Route[] = [
  ...ACTIONS_ROUTES,
  ...ACCESS_ROUTES,
  ...AGENT_ROUTES,
  ...ALLOWLIST_ROUTES,
  ...AUDIT_ROUTES,
  ...DEVICES_ROUTES,
  ...GRANTS_ROUTES,
  ...HISTORY_ROUTES,
  ...INCIDENTS_ROUTES,
  ...MCP_ROUTES,
  ...UNDO_ROUTES,
  ...CHATS_ROUTES,
  ...WHATSAPP_ROUTES,
];
