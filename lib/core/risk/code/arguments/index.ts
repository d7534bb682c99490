import type { Library } from "../evaluate/call";
import { GULP } from "./gulp";
import { JAVASCRIPT_COMMAND_LINES } from "./javascript";
import { PYTHON_COMMAND_LINES } from "./python";
import { USAGE_TEXTS } from "./usage";

export const COMMAND_LINES: Library = [
  ...PYTHON_COMMAND_LINES,
  ...USAGE_TEXTS,
  ...JAVASCRIPT_COMMAND_LINES,
  ...GULP,
];
