"use client";

import { LogOut } from "lucide-react";
import type { ReactNode } from "react";
import { ROLE_DUTIES } from "@/lib/core/people/roles";
import { leave } from "../entry/leave";
import { useConsole } from "../live/console-provider";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { ROLE_NAMES } from "./role-names";
import { Row } from "./row";

export function Account(): ReactNode {
  const { me, may } = useConsole();
  return (
    <>
      <ul aria-label="Your account" className="panel">
        <Row title={me.name} detail={`${ROLE_DUTIES[me.role]}.`} badge={<Badge>{ROLE_NAMES[me.role]}</Badge>}>
          <Button size="small" onClick={leave}>
            <LogOut aria-hidden />
            Sign out
          </Button>
        </Row>
      </ul>
      {!may("manage") && (
        <p className="mt-3 text-muted">
          An admin manages people and tokens, and can make you a link to set a new password.
        </p>
      )}
    </>
  );
}
