import { readdirSync } from "node:fs";
import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, it } from "vitest";
import { openApiDocument } from "@/lib/core/api/openapi";
import { OPERATIONS } from "@/lib/core/api/operations";

it("is a valid OpenAPI document", async () => {
  expect(await new Validator().validate(openApiDocument())).toEqual({ valid: true });
});

it("describes exactly the routes that exist", async () => {
  const files = readdirSync(import.meta.dirname, { recursive: true, encoding: "utf8" }).filter(
    (file) => file.endsWith("route.ts") && !/openapi|\.\.\./.test(file),
  );
  const routes = [];
  for (const file of files) {
    const path = `/${file.replace("/route.ts", "").replace("[id]", "{id}")}`;
    for (const method of Object.keys(await import(`${import.meta.dirname}/${file}`)))
      routes.push(`${method.toLowerCase()} ${path}`);
  }
  expect(OPERATIONS.map(({ method, path }) => `${method} ${path}`).sort()).toEqual(routes.sort());
});
