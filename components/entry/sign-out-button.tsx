"use client";

import { LogOut } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/button";
import { leave } from "./leave";

export function SignOutButton(): ReactNode {
  return (
    <Button size="small" onClick={leave}>
      <LogOut aria-hidden />
      Sign out
    </Button>
  );
}
