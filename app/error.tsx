"use client";

import type { ReactNode } from "react";
import { Frame } from "@/components/entry/frame";
import { useStorageFault } from "@/components/live/use-storage-fault";
import { Button } from "@/components/ui/button";

export default function Failure(): ReactNode {
  const fault = useStorageFault();
  return (
    <Frame
      title="This page could not be loaded"
      lead={
        fault ??
        "The console or its database may be restarting. While it is away, agents are released nothing."
      }
    >
      <Button onClick={() => location.reload()}>Try again</Button>
    </Frame>
  );
}
