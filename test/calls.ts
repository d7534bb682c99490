/** A proposal of a shell command. The command is only ever classified. */
export function shell(command: string, more: object = {}) {
  return tool("terminal", { command }, more);
}

export function tool(name: string, args: Record<string, unknown>, more: object = {}) {
  return {
    tool: name,
    args,
    cwd: "/home/agent/project",
    home: "/home/agent",
    context: "interactive",
    ...more,
  };
}
