"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";

/** The safety net under the change stream, and how released calls, which signal nobody, reach History. */
const POLL_MS = 5000;

function newClient(): QueryClient {
  return new QueryClient({
    defaultOptions: {
      // Nothing is cached between pages: an old card must never flash up as if it still waited.
      queries: {
        refetchInterval: POLL_MS,
        retry: 1,
        retryDelay: 500,
        gcTime: 0,
        networkMode: "always",
        refetchOnReconnect: true,
      },
      // A tap made offline must fail now, not be sent whenever the network returns.
      mutations: { networkMode: "always", gcTime: 0 },
    },
  });
}

export function QueryProvider({ children }: { children: ReactNode }): ReactNode {
  const [client] = useState(newClient);
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}
