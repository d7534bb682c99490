import type { SideTask, SideTaskSetting } from "./side-task";

export interface TrialLaneOptions {
  canaryTasks?: string;
}

export function trialLane(_setting: SideTaskSetting, _options: TrialLaneOptions): SideTask {
  return async () => {};
}
