import { useEffect, useState } from "react";

/** The value, once it has stayed the same for this long. Until then the one before, or `initial`. */
export function useDelayed<T>(value: T, delayMs: number, initial: T = value): T {
  const [delayed, setDelayed] = useState(initial);
  useEffect(() => {
    const timer = setTimeout(() => setDelayed(value), delayMs);
    return () => clearTimeout(timer);
  }, [value, delayMs]);
  return delayed;
}
