import { Refusal } from "@/lib/core/refusal";

type Env = NodeJS.Dict<string>;

const SAMPLER = /^(parentbased_)?(always_on|always_off|traceidratio)$/;

export interface TraceSettings {
  followsParent: boolean;
  /** The share of traces that is kept. */
  ratio: number;
}

export function metricsToken(env: Env = process.env): string | undefined {
  const token = env.COUNTERSIGN_METRICS_TOKEN?.trim();
  if (!token || /^[!-~]{32,}$/.test(token)) return token || undefined;
  throw new Refusal(
    "invalid",
    "COUNTERSIGN_METRICS_TOKEN needs at least 32 characters and no spaces. Make one with: openssl rand -hex 32",
  );
}

/** Nothing when tracing is off. The exporter reads its own address, headers and certificates. */
export function traceSettings(env: Env = process.env): TraceSettings | undefined {
  const read = (name: string): string | undefined => env[`OTEL_${name}`]?.trim().toLowerCase() || undefined;
  const endpoint = read("EXPORTER_OTLP_TRACES_ENDPOINT") ?? read("EXPORTER_OTLP_ENDPOINT");
  const exporter = read("TRACES_EXPORTER") ?? (endpoint ? "otlp" : "none");
  if (read("SDK_DISABLED") === "true" || exporter === "none") return undefined;

  const refuse = (rule: string): never => {
    throw new Refusal("invalid", `${rule} To run without spans, set OTEL_TRACES_EXPORTER=none.`);
  };
  if (exporter !== "otlp") refuse("OTEL_TRACES_EXPORTER must be otlp.");
  if (endpoint && !(/^https?:\/\//.test(endpoint) && URL.canParse(endpoint)))
    refuse("OTEL_EXPORTER_OTLP_ENDPOINT must be an http or https address.");
  if ((read("EXPORTER_OTLP_TRACES_PROTOCOL") ?? read("EXPORTER_OTLP_PROTOCOL")) === "grpc")
    refuse(
      "Spans go by OTLP over HTTP, usually to port 4318, so OTEL_EXPORTER_OTLP_PROTOCOL cannot be grpc.",
    );
  const [, parentBased, kind] =
    SAMPLER.exec(read("TRACES_SAMPLER") ?? "parentbased_always_on") ??
    refuse(
      "OTEL_TRACES_SAMPLER must be always_on, always_off or traceidratio, with or without parentbased_.",
    );
  const ratio =
    kind === "traceidratio" ? Number(read("TRACES_SAMPLER_ARG") ?? 1) : Number(kind === "always_on");
  if (!(ratio >= 0 && ratio <= 1)) refuse("OTEL_TRACES_SAMPLER_ARG must be a number from 0 to 1.");
  return { followsParent: parentBased !== undefined, ratio };
}
