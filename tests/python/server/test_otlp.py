import base64
import json
import queue

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

TRACE, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"


def spans_in(body):
    request = json.loads(body)
    # OTLP's JSON differs from protobuf's own in one thing: ids are hex, and not base64.
    for span in request["resourceSpans"][0]["scopeSpans"][0]["spans"]:
        for name in {"traceId", "spanId", "parentSpanId"} & set(span):
            span[name] = base64.b64encode(bytes.fromhex(span[name])).decode()
    return ParseDict(request, ExportTraceServiceRequest()).resource_spans[0].scope_spans[0].spans


def attributes(span):
    return {
        each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes
    }


def exported(stub, serve, work, **environment):
    bodies = []

    def collect(handler, body):
        bodies.append((handler.path, handler.headers["Api-Key"], body))
        return 200, {}

    server = serve(
        env={
            "OTEL_EXPORTER_OTLP_ENDPOINT": stub(collect),
            "OTEL_EXPORTER_OTLP_HEADERS": "Api-Key=a%20b",
            **environment,
        }
    )
    work(server)
    server.stop()
    assert {each[:2] for each in bodies} == {("/v1/traces", "a b")}
    return [span for *_, body in bodies for span in spans_in(body)], b"".join(
        body for *_, body in bodies
    )


def workload(server):
    for path in ["/readyz", "/metrics", "/v1/events?type=none"]:
        server.request(path)
    items = [{"content": "zqx open"}, {"content": "zqx hidden", "sensitivity": "restricted"}]
    server.request(
        "/v1/append",
        {"bank": "b", "items": items},
        headers={"traceparent": f"00-{TRACE}-{PARENT}-01"},
    )
    server.request("/v1/list", {"bank": "b"}, headers={"traceparent": f"00-{TRACE}-{PARENT}-00"})
    server.request("/v1/recall", {"bank": "b", "query": "zqx"}, headers={"traceparent": "broken"})
    fact = server.call("set_fact", bank="b", subject="zqx", name="n", value=1)["id"]
    server.request("/v1/get", {"bank": "b", "id": "zqx"})
    server.call("forget", bank="b", source="nobody")
    server.call("forget", bank="b", ids=[fact])
    server.call("forget", bank="b", all=True)


def test_spans_follow_the_conventions_and_hold_no_content(stub, serve):
    spans, raw = exported(stub, serve, workload)
    spans = [span for span in spans if span.name != "memactor.purge"]
    assert [span.name for span in spans] == [
        *["create_memory", "search_memory", "upsert_memory", "search_memory"],
        *["memactor.forget", "delete_memory", "delete_memory_store"],
    ]
    create, search, upsert, failed, _, delete, _ = spans
    assert (create.trace_id.hex(), create.parent_span_id.hex()) == (TRACE, PARENT)
    assert (len(search.trace_id), len(search.span_id), search.parent_span_id) == (16, 8, b"")
    assert 0 < create.start_time_unix_nano < create.end_time_unix_nano
    assert attributes(search) == {
        "gen_ai.operation.name": "search_memory",
        "gen_ai.memory.store.id": "b",
        "gen_ai.memory.record.count": 2,
        "memactor.op": "recall",
    }
    assert (
        attributes(delete)["gen_ai.memory.record.id"]
        == attributes(upsert)["gen_ai.memory.record.id"]
    )
    assert (failed.status.code, attributes(failed)["error.type"]) == (2, "not_found")
    assert b"zqx" not in raw


def test_content_is_opt_in_and_has_a_ceiling(stub, serve):
    spans, raw = exported(
        stub, serve, workload, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT="true"
    )
    assert attributes(spans[1])["gen_ai.memory.query.text"] == "zqx"
    for span in spans[:2]:
        assert [
            each["content"] for each in json.loads(attributes(span)["gen_ai.memory.records"])
        ] == ["zqx open"]
    assert b"hidden" not in raw


def test_a_batch_is_sent_again_after_503_but_not_after_500(stub, serve):
    statuses, received = [503, 500, 200], queue.Queue()

    def collect(handler, body):
        received.put(body)
        return statuses.pop(0), {}

    server = serve("--set", f"telemetry.endpoint={stub(collect)}/v1/traces")
    server.call("banks")
    assert received.get(timeout=30) == received.get(timeout=30)
    server.call("load")
    last = received.get(timeout=30)
    assert [span.name for span in spans_in(last)] == ["memactor.load"]
    assert b'"memactor.dropped_spans","value":{"intValue":"1"}' in last
