import { expect, it } from "vitest";
import { metricsToken, traceSettings } from "./settings";

const ON = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:4318" };

it.each([
  [{}, undefined],
  [{ OTEL_SERVICE_NAME: "gate" }, undefined],
  [{ ...ON, OTEL_SDK_DISABLED: "TRUE" }, undefined],
  [{ ...ON, OTEL_TRACES_EXPORTER: "none", OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }, undefined],
  [ON, { followsParent: true, ratio: 1 }],
  [
    { ...ON, OTEL_TRACES_SAMPLER: "parentbased_always_off" },
    { followsParent: true, ratio: 0 },
  ],
  [
    { ...ON, OTEL_TRACES_SAMPLER: "traceidratio", OTEL_TRACES_SAMPLER_ARG: "0.1" },
    { followsParent: false, ratio: 0.1 },
  ],
])("reads %o", (env, settings) => {
  expect(traceSettings(env)).toEqual(settings);
});

it.each([
  ["OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"],
  ["OTEL_EXPORTER_OTLP_ENDPOINT", "collector:4318"],
  ["OTEL_TRACES_EXPORTER", "zipkin"],
  ["OTEL_TRACES_SAMPLER", "jaeger_remote"],
  ["OTEL_TRACES_SAMPLER_ARG", "10%"],
])("names %s when it is %s", (name, value) => {
  expect(() => traceSettings({ ...ON, OTEL_TRACES_SAMPLER: "traceidratio", [name]: value })).toThrow(name);
});

it("refuses a metrics token that could be guessed", () => {
  expect(() => metricsToken({ COUNTERSIGN_METRICS_TOKEN: "secret" })).toThrow("at least 32 characters");
});
