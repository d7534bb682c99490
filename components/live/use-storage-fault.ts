import { useEffect, useState } from "react";

const POLL_MS = 5000;

/** Why the database cannot store, if so. From the health check, which answers even when no session can be read. */
export function useStorageFault(): string | undefined {
  const [fault, setFault] = useState<string>();
  useEffect(() => {
    const check = (): void => {
      if (document.hidden) return;
      fetch("/api/health", { signal: AbortSignal.timeout(POLL_MS) })
        .then((response) => response.json() as Promise<{ storage?: string; detail?: string }>)
        .then(
          ({ storage, detail }) => setFault(storage && detail),
          () => setFault(undefined),
        );
    };
    check();
    const timer = setInterval(check, POLL_MS);
    return () => clearInterval(timer);
  }, []);
  return fault;
}
