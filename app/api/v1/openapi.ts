import { z } from "zod";
import type { Route } from "./declare";
import { PUBLIC_ROUTES } from "./routes";

const problemSchema = z.looseObject({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string().describe("The cause, in plain words."),
  code: z.string(),
});

/** Always the input side, which leaves objects open: later versions add fields to replies. */
function jsonSchema(schema: z.ZodType): object {
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return described;
}

function describe({
  id,
  path,
  caller,
  summary,
  parameters = [],
  body,
  optionalBody,
  status,
  mediaTypes = ["application/json"],
  reply,
  errors,
}: Route): object {
  const hasId = path.includes("{id}");
  const problems = {
    ...(body && {
      400: "Malformed JSON, a wrong shape, or text that cannot be stored.",
      413: "Over a size limit.",
    }),
    ...(caller !== "anyone" && {
      401: "No token, or an unknown or revoked one.",
      403: "The wrong kind of token or role.",
    }),
    ...(hasId && { 404: "There is no such thing for this caller." }),
    503: "The console could not finish. Nothing was released.",
    ...errors,
  };
  const problemContent = { "application/problem+json": { schema: { $ref: "#/components/schemas/Problem" } } };
  return {
    operationId: id,
    summary,
    description: `Caller: ${caller}.`,
    security: caller === "anyone" ? [] : [{ token: [] }],
    parameters: [
      ...(hasId
        ? [{ name: "id", in: "path", required: true, schema: { type: "string", format: "uuid" } }]
        : []),
      ...parameters,
    ],
    ...(body && {
      requestBody: { required: !optionalBody, content: { "application/json": { schema: jsonSchema(body) } } },
    }),
    responses: {
      [status ?? 200]: {
        description: status ? "Started." : "Done.",
        content: Object.fromEntries(mediaTypes.map((type) => [type, { schema: jsonSchema(reply) }])),
      },
      ...Object.fromEntries(
        Object.entries(problems).map(([status, description]) => [
          status,
          { description, content: problemContent },
        ]),
      ),
    },
  };
}

export function openApiDocument(): Record<string, unknown> {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of PUBLIC_ROUTES) (paths[route.path] ??= {})[route.method] = describe(route);
  return {
    openapi: "3.1.0",
    info: {
      title: "Countersign",
      version: "1",
      description: "An agent may run a call only on the verdict `allow` or a claim's 200.",
    },
    servers: [{ url: "/api/v1" }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: { Problem: jsonSchema(problemSchema) },
    },
  };
}
