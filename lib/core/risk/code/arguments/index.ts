import type { Library } from "../evaluate/call";
import { JAVASCRIPT_COMMAND_LINES } from "./javascript";
import { PYTHON_COMMAND_LINES } from "./python";

export const COMMAND_LINES: Library = [...PYTHON_COMMAND_LINES, ...JAVASCRIPT_COMMAND_LINES];
