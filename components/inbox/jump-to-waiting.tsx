"use client";

import { ArrowDown } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { Button } from "../ui/button";

/** Shows while the first waiting card is below the screen, where finished cards have pushed it. It floats, and moves nothing. */
export function JumpToWaiting({ id }: { id: string | undefined }): ReactNode {
  const [below, setBelow] = useState<string>();
  useEffect(() => {
    const card = id && document.getElementById(id);
    if (!card) return;
    const observer = new IntersectionObserver(
      (entries) => {
        const { isIntersecting, boundingClientRect } = entries.at(-1)!;
        setBelow(!isIntersecting && boundingClientRect.top > 0 ? id : undefined);
      },
      { rootMargin: "0px 0px -140px 0px" },
    );
    observer.observe(card);
    return () => observer.disconnect();
  }, [id]);
  if (!id || below !== id) return null;
  return (
    <div className="pointer-events-none fixed inset-x-0 bottom-[calc(var(--tab-bar)+0.75rem)] flex justify-center md:pl-56">
      <Button
        look="solid"
        className="pointer-events-auto rounded-full! shadow-lg"
        onClick={() => document.getElementById(id)?.scrollIntoView()}
      >
        <ArrowDown aria-hidden />A request is waiting
      </Button>
    </div>
  );
}
