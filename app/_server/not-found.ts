import { notFound } from "next/navigation";
import { isRefusal } from "@/lib/core/refusal";

export function orNotFound<T>(reading: Promise<T>): Promise<T> {
  return reading.catch((error: unknown) =>
    isRefusal(error) && error.code === "not_found" ? notFound() : Promise.reject(error),
  );
}
