import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { deserializeMessage, type JSONRPCMessage, type Transport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import { CONNECTOR_LIMITS, type StdioConnector } from "@/lib/core/connectors/types";
import { exactJson, markNumbers } from "@/lib/core/json/numbers";

const STOP_MS = 2000;

/** MCP on a command's stdio. The SDK's own transport rounds large numbers, and has no place to prevent that. */
export class CommandTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onerror?: Transport["onerror"];
  onclose?: Transport["onclose"];
  private child?: ChildProcessByStdio<Writable, Readable, null>;

  constructor(private readonly connector: StdioConnector) {}

  async start(): Promise<void> {
    const { command, env, cwd } = this.connector;
    // It gets none of the console's own variables, and its log, which may hold its secrets, is not kept.
    const child = (this.child = spawn(command[0]!, command.slice(1), {
      env: { ...getDefaultEnvironment(), ...env } as NodeJS.ProcessEnv,
      cwd,
      stdio: ["pipe", "pipe", "ignore"],
    }));
    for (const part of [child, child.stdin, child.stdout]) part.on("error", (error) => this.onerror?.(error));
    child.on("close", () => this.onclose?.());
    let begun = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      if (Buffer.byteLength(begun + text) > CONNECTOR_LIMITS.replyBytes) {
        child.stdout.destroy();
        return void this.close();
      }
      const lines = (begun + text).split("\n");
      begun = lines.pop()!;
      for (const line of lines) this.receive(line);
    });
    await once(child, "spawn");
  }

  private receive(line: string): void {
    try {
      this.onmessage?.(deserializeMessage(markNumbers(line)));
    } catch (error) {
      this.onerror?.(error as Error);
    }
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (!this.child?.stdin.writable) throw new Error("Not connected");
    this.child.stdin.write(`${exactJson(message)}\n`);
  }

  /** The end of its input asks a server to stop. Signals follow for one that does not. */
  async close(): Promise<void> {
    this.child?.stdin.end();
    setTimeout(() => this.child?.kill("SIGTERM"), STOP_MS).unref();
    setTimeout(() => this.child?.kill("SIGKILL"), 2 * STOP_MS).unref();
  }
}
