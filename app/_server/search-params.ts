export interface PageProps {
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}

export interface IdPageProps extends PageProps {
  params: Promise<{ id: string }>;
}

/** The query string with one value for each name. */
export async function queryOf({ searchParams }: PageProps): Promise<Record<string, string | undefined>> {
  return Object.fromEntries(
    Object.entries(await searchParams).map(([name, value]) => [
      name,
      Array.isArray(value) ? value[0] : value,
    ]),
  );
}
