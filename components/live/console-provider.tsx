"use client";

import { createContext, use, useEffect, useMemo, useState, type ReactNode } from "react";
import { can, type Ability, type Role } from "@/lib/core/people/roles";
import type { Status } from "@/lib/features/settings/status";
import { useRead } from "./queries";
import { useChangeStream } from "./use-change-stream";

export interface Me {
  name: string;
  role: Role;
}

interface ConsoleState {
  me: Me;
  status: Status;
  offline: boolean;
  /** Only for what to show. The server checks again. */
  may: (ability: Ability) => boolean;
}

const ConsoleContext = createContext<ConsoleState | undefined>(undefined);
const NowContext = createContext(0);

export function useConsole(): ConsoleState {
  return use(ConsoleContext)!;
}

/** The server's time, each second. A phone's own clock may be minutes out. */
export function useNow(): number {
  return use(NowContext);
}

function Clock({
  serverTime,
  readAt,
  children,
}: {
  serverTime: number;
  readAt: number;
  children: ReactNode;
}): ReactNode {
  const [now, setNow] = useState(serverTime);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout>;
    const tick = (): void => {
      const time = serverTime + Date.now() - readAt;
      setNow(time);
      timer = setTimeout(tick, 1000 - (time % 1000));
    };
    tick();
    return () => clearTimeout(timer);
  }, [serverTime, readAt]);
  return <NowContext value={now}>{children}</NowContext>;
}

export function ConsoleProvider({
  me,
  initial,
  children,
}: {
  me: Me;
  initial: Status;
  children: ReactNode;
}): ReactNode {
  useChangeStream();
  const { data: status = initial, dataUpdatedAt, isError } = useRead("status", {}, { initialData: initial });
  const state = useMemo(
    () => ({ me, status, offline: isError, may: (ability: Ability) => can(me.role, ability) }),
    [me, status, isError],
  );
  return (
    <ConsoleContext value={state}>
      <Clock serverTime={Date.parse(status.now)} readAt={dataUpdatedAt}>
        {children}
      </Clock>
    </ConsoleContext>
  );
}
