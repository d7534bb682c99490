import { problem } from "@/app/api/_http/respond";
import { Refusal } from "@/lib/core/refusal";

function noSuchRoute(): Response {
  return problem(new Refusal("not_found", "There is no such route. /api/v1/openapi.json lists them."));
}

export {
  noSuchRoute as DELETE,
  noSuchRoute as GET,
  noSuchRoute as PATCH,
  noSuchRoute as POST,
  noSuchRoute as PUT,
};
