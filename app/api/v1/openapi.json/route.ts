import { openApiDocument } from "@/lib/core/api/openapi";

export function GET(): Response {
  return Response.json(openApiDocument());
}
