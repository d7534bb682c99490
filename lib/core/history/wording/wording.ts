export type Details = Partial<Record<string, string>>;

/** `{by}` is the actor, and any other `{name}` a detail. */
export type Wording = string | ((details: Details) => string);
