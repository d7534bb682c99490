"use client";

import { usePathname } from "next/navigation";
import { createContext, use, useEffect, useState, type ReactNode } from "react";

const PlaceContext = createContext<[string | undefined, (href?: string) => void] | undefined>(undefined);

export function PlaceProvider({ children }: { children: ReactNode }): ReactNode {
  return <PlaceContext value={useState<string>()}>{children}</PlaceContext>;
}

/** The address that the navigation marks as current. */
export function usePlace(): string {
  const pathname = usePathname();
  return use(PlaceContext)![0] ?? pathname;
}

/** For a page whose own address lies under no item of the navigation. */
export function useBelongsTo(href: string): void {
  const [, setPlace] = use(PlaceContext)!;
  useEffect(() => {
    setPlace(href);
    return () => setPlace(undefined);
  }, [href, setPlace]);
}
