import type { SideTask, SideTaskSetting } from "./side-task";

export interface ConductFeedOptions {
  sendConversations?: boolean;
}

export function conductFeed(_setting: SideTaskSetting, _options: ConductFeedOptions): SideTask {
  return async () => {};
}
