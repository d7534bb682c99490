import { hash } from "node:crypto";
import {
  isSpanContextValid,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Attributes,
  type SpanContext,
} from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from "@opentelemetry/resources";
import {
  BatchSpanProcessor,
  ParentBasedSampler,
  RandomIdGenerator,
  SamplingDecision,
  TraceIdRatioBasedSampler,
  TracerProvider,
  type SpanExporter,
} from "@opentelemetry/sdk-trace";
import { logFault } from "../log";
import type { TraceSettings } from "./settings";

const TRACEPARENT = /^(?!ff)[\da-f]{2}-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})(?:-|$)/;
const LAST_EXPORT_MS = 3000;

export interface FinishedSpan {
  name: string;
  actionId: string;
  /** The root of the action's trace. Any other span is its child, unless `traceparent` names another parent. */
  isRoot?: boolean;
  traceparent?: string | null;
  kind?: SpanKind;
  start: Date;
  end: Date;
  attributes: Attributes;
}

function parseTraceparent(header: string | null | undefined): SpanContext | undefined {
  const [, traceId = "", spanId = "", flags = ""] = TRACEPARENT.exec(header ?? "") ?? [];
  const parent = { traceId, spanId, traceFlags: Number.parseInt(flags, 16), isRemote: true };
  return isSpanContextValid(parent) ? parent : undefined;
}

/** The SDK drops a failed export in silence. This logs one line for an outage. */
function reportingOutages(exporter: SpanExporter): SpanExporter {
  let failing = false;
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        if (result.error && !failing) logFault("Spans could not be exported", result.error);
        failing = result.error !== undefined;
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}

/** The provider is never registered globally, so Next's own spans, which carry addresses, are never recorded. */
export function openTracer({ followsParent, ratio }: TraceSettings): {
  record(span: FinishedSpan): void;
  close(): Promise<void>;
} {
  const byRatio = new TraceIdRatioBasedSampler(ratio);
  const random = new RandomIdGenerator();
  let nextRoot: SpanContext | undefined;
  const provider = new TracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": "countersign" }))
      .merge(detectResources({ detectors: [envDetector] })),
    sampler: followsParent ? new ParentBasedSampler({ root: byRatio }) : byRatio,
    idGenerator: {
      generateTraceId: () => nextRoot?.traceId ?? random.generateTraceId(),
      generateSpanId: () => nextRoot?.spanId ?? random.generateSpanId(),
    },
    spanProcessors: [new BatchSpanProcessor({ exporter: reportingOutages(new OTLPTraceExporter()) })],
  });
  const tracer = provider.getTracer("countersign");

  /** Worked out from the action's id, so that replicas add to one trace without storing anything. */
  function rootOf(actionId: string): SpanContext {
    const traceId = actionId.replaceAll("-", "");
    const { decision } = byRatio.shouldSample(ROOT_CONTEXT, traceId);
    const traceFlags = Number(decision === SamplingDecision.RECORD_AND_SAMPLED);
    return { traceId, spanId: hash("sha256", actionId).slice(0, 16), traceFlags };
  }

  return {
    record({ name, actionId, isRoot, traceparent, kind = SpanKind.INTERNAL, start, end, attributes }) {
      const root = rootOf(actionId);
      const caller = parseTraceparent(traceparent);
      nextRoot = isRoot ? root : undefined;
      const span = tracer.startSpan(
        name,
        { kind, attributes, startTime: start, links: caller ? [{ context: root }] : [] },
        isRoot ? ROOT_CONTEXT : trace.setSpanContext(ROOT_CONTEXT, caller ?? root),
      );
      if (attributes["error.type"]) span.setStatus({ code: SpanStatusCode.ERROR });
      span.end(end);
    },
    // A collector that is down must not hold up the exit, and its failure has been logged.
    close: () =>
      new Promise((resolve) => {
        setTimeout(resolve, LAST_EXPORT_MS).unref();
        provider.shutdown().then(resolve, () => resolve());
      }),
  };
}
