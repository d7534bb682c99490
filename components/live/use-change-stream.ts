import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";

const REOPEN_MS = 3000;

/** Reads everything on screen again whenever the console says that something changed. */
export function useChangeStream(): void {
  const queries = useQueryClient();
  useEffect(() => {
    let stream: EventSource | undefined;
    let reading = false;
    let behind = false;
    // One read at a time, and one more if signals came meanwhile, so that a burst neither piles up nor is lost.
    async function refresh(): Promise<void> {
      behind = true;
      if (reading) return;
      for (reading = true; behind; await queries.invalidateQueries()) behind = false;
      reading = false;
    }
    // Browsers allow six connections to a host, so hidden tabs give theirs up.
    function follow(): void {
      if (document.hidden) return stream?.close();
      if (stream && stream.readyState !== EventSource.CLOSED) return;
      stream = new EventSource("/api/live");
      stream.onopen = stream.onmessage = refresh;
      // It closes for good when it is refused, as after the session has ended. A read then finds out why.
      stream.onerror = () => stream?.readyState === EventSource.CLOSED && refresh();
    }
    follow();
    const reopen = setInterval(follow, REOPEN_MS);
    document.addEventListener("visibilitychange", follow);
    return () => {
      clearInterval(reopen);
      document.removeEventListener("visibilitychange", follow);
      stream?.close();
    };
  }, [queries]);
}
