"use client";

import type { ReactNode } from "react";
import { Frame } from "@/components/entry/frame";
import { Button } from "@/components/ui/button";

export default function Failure(): ReactNode {
  return (
    <Frame
      title="This page could not be loaded"
      lead="The console or its database may be restarting. While it is away, agents are released nothing."
    >
      <Button onClick={() => location.reload()}>Try again</Button>
    </Frame>
  );
}
