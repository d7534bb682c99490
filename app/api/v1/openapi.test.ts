import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, it } from "vitest";
import { openApiDocument } from "./openapi";
import { PUBLIC_ROUTES } from "./routes";
import { COMPANION_ROUTES } from "./routes/companion";

it("is a valid OpenAPI document", async () => {
  expect(await new Validator().validate(openApiDocument())).toEqual({ valid: true });
});

it("has each route once", () => {
  const names = [...PUBLIC_ROUTES, ...COMPANION_ROUTES].map(({ method, path }) => `${method} ${path}`);
  expect(names).toEqual([...new Set(names)]);
});
