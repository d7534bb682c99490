import { once } from "node:events";
import { type AddressInfo, connect, createServer, type NetConnectOpts, type Socket } from "node:net";

/** Breaks the first connection on which the client sends `bait`. */
export interface Trap {
  bait: string;
  /** With `before`: the server gets everything up to what the client later sends that matches this. */
  until?: RegExp;
  /**
   * `before`: the server never gets those bytes. `after`: it gets them and works on, while the client is cut off at
   * once. A pattern: the client is cut off in place of getting the reply that matches.
   */
  cut: "before" | "after" | RegExp;
  sprung(): void;
}

export type Proxy = Awaited<ReturnType<typeof startProxy>>;

/** A TCP proxy on loopback. `target` is asked for each connection, and gives nothing while the server is down. */
export async function startProxy(target: () => NetConnectOpts | undefined) {
  const traps = new Set<Trap>();
  const links = new Set<() => void>();

  function takeTrap(chunk: Buffer): Trap | undefined {
    const trap = [...traps].find(({ bait }) => chunk.includes(bait));
    if (trap) traps.delete(trap);
    return trap;
  }

  function link(client: Socket, server: Socket): void {
    let trap: Trap | undefined;
    const cut = () => {
      links.delete(cut);
      client.destroy();
      server.destroy();
    };
    const spring = () => {
      trap!.sprung();
      cut();
    };
    links.add(cut);
    client.on("data", (chunk: Buffer) => {
      trap ??= takeTrap(chunk);
      if (trap?.cut === "before" && (trap.until?.test(chunk.toString("latin1")) ?? true)) return spring();
      server.write(chunk);
      if (trap?.cut === "after") client.destroy();
    });
    server.on("data", (chunk: Buffer) => {
      if (trap?.cut === "after" || (trap?.cut instanceof RegExp && trap.cut.test(chunk.toString("latin1"))))
        return spring();
      client.write(chunk);
    });
    client.on("close", () => trap?.cut === "after" || cut());
    server.on("error", cut).on("close", () => {
      links.delete(cut);
      client.end();
    });
  }

  const listener = createServer({ noDelay: true }, (client) => {
    client.on("error", () => undefined);
    const address = target();
    if (address) link(client, connect({ ...address, noDelay: true }));
    else client.destroy();
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");

  /** Returns how many connections there were. */
  function cutAll(): number {
    const count = links.size;
    for (const cut of links) cut();
    return count;
  }

  return {
    port: (listener.address() as AddressInfo).port,
    /** Returns the way to take it away unsprung. */
    set(trap: Trap): () => void {
      traps.add(trap);
      return () => void traps.delete(trap);
    },
    cutAll,
    close() {
      listener.close();
      cutAll();
    },
  };
}
