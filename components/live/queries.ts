import { useQuery, type UseQueryOptions, type UseQueryResult } from "@tanstack/react-query";
import type { QueryName, QueryParams, QueryResult } from "@/app/_server/queries";
import { isLeaving } from "../entry/leave";

const PATIENCE_MS = 10_000;

export async function fetchQuery<Name extends QueryName>(
  name: Name,
  params: QueryParams = {},
): Promise<QueryResult<Name>> {
  const response = await fetch(`/api/ui/${name}?${new URLSearchParams(params)}`, {
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  // Signed out, deactivated or given another role: the server decides what this address now shows.
  if ((response.status === 401 || response.status === 403) && !isLeaving()) location.reload();
  if (!response.ok) throw new Error("The console could not answer.");
  return response.json() as Promise<QueryResult<Name>>;
}

/** The props of a screen that the server rendered from a query with this filter. */
export interface FilteredProps<Name extends QueryName> {
  initial: QueryResult<Name>;
  filter: QueryParams;
}

/** For what does not change once it has been read. */
export const READ_ONCE = { staleTime: "static", refetchInterval: false } as const;

/** Reads in the browser, and keeps the answer current. */
export function useRead<Name extends QueryName>(
  name: Name,
  params: QueryParams = {},
  options?: Omit<UseQueryOptions<QueryResult<Name>>, "queryKey">,
): UseQueryResult<QueryResult<Name>> {
  return useQuery({ queryKey: [name, params], queryFn: () => fetchQuery(name, params), ...options });
}

/** Starts from what the server rendered, and keeps it current. When the console is away, the last answer stays. */
export function useLive<Name extends QueryName>(
  name: Name,
  initialData: QueryResult<Name>,
  params: QueryParams = {},
): QueryResult<Name> {
  return useRead(name, params, { initialData }).data ?? initialData;
}
