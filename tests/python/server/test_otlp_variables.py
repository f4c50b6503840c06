"""OpenTelemetry's variables for the protocol, the resource, the sampler and the exporter."""

import random

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from test_otlp import PARENT, TRACE, attributes, spans_in, workload

PROTOBUF = {"OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf"}


@pytest.fixture
def export(stub, serve):
    """Does some work on a server, and gives the content type and body of each post."""

    def run(work, **environment):
        posts = []

        def collect(handler, body):
            posts.append((handler.headers["Content-Type"], body))
            return 200, {}

        server = serve(env={"OTEL_EXPORTER_OTLP_ENDPOINT": stub(collect), **environment})
        work(server)
        server.stop()
        return posts

    return run


def decoded(posts):
    """The `ResourceSpans` of posts in protobuf, which must have no field that it does not know."""
    batches = []
    for content_type, body in posts:
        assert content_type == "application/x-protobuf"
        request = ExportTraceServiceRequest.FromString(body)
        size = request.ByteSize()
        request.DiscardUnknownFields()
        assert request.ByteSize() == size
        batches += request.resource_spans
    return batches


def spans_of(posts):
    return [span for batch in decoded(posts) for each in batch.scope_spans for span in each.spans]


def one_call(server):
    server.call("banks")


def test_protobuf_carries_what_json_does(export):
    def outline(spans):
        return [
            (span.name, span.kind, span.status, span.parent_span_id, steady(attributes(span)))
            for span in spans
            if span.name != "memactor.purge"
        ]

    def steady(values):
        return values | {"gen_ai.memory.record.id": None, "memactor.transaction": None}

    as_json = [span for _, body in export(workload) for span in spans_in(body)]
    posts = export(workload, **PROTOBUF)
    spans = spans_of(posts)
    assert outline(spans) == outline(as_json)
    assert (spans[0].trace_id.hex(), spans[0].parent_span_id.hex()) == (TRACE, PARENT)
    for span in spans:
        assert (len(span.trace_id), len(span.span_id)) == (16, 8)
        assert as_json[0].start_time_unix_nano < span.start_time_unix_nano
        assert span.start_time_unix_nano <= span.end_time_unix_nano
    assert decoded(posts)[0].scope_spans[0].scope.name == "memactor"


def test_protobuf_carries_long_text_in_any_script(export):
    query = "Zürich 東京 🙂 " * 100

    def work(server):
        server.call("recall", bank="b", query=query)

    capture = {"OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "true"}
    [span] = spans_of(export(work, **PROTOBUF, **capture))
    assert attributes(span)["gen_ai.memory.query.text"] == query


def test_the_protocol_for_traces_overrides_the_general_one(export):
    [(content_type, body)] = export(
        one_call, **PROTOBUF, OTEL_EXPORTER_OTLP_TRACES_PROTOCOL="http/json"
    )
    assert (content_type, len(spans_in(body))) == ("application/json", 1)


@pytest.mark.parametrize("name", [None, "named", "memactor"])
def test_resource_attributes_are_sent_and_the_services_name_overrides_them(export, name):
    given = "service.name=listed, deployment.environment.name = Z%C3%BCrich%2C%20west,sum=a+b=c"
    named = {"OTEL_SERVICE_NAME": name} if name else {}
    [batch] = decoded(export(one_call, **PROTOBUF, **named, OTEL_RESOURCE_ATTRIBUTES=given))
    expected = {
        "service.name": name or "listed",
        "deployment.environment.name": "Zürich, west",
        "sum": "a+b=c",
    }
    assert attributes(batch.resource).items() >= expected.items()


@pytest.mark.parametrize(
    ("sampler", "argument", "expected"),
    [
        ("", "", "root sampled"),
        ("always_on", "", "root sampled unsampled"),
        ("always_off", "", ""),
        ("ALWAYS_OFF", "", ""),
        ("parentbased_always_on", "", "root sampled"),
        ("parentbased_always_off", "", "sampled"),
        ("traceidratio", "0", ""),
        ("traceidratio", "not a number", "root sampled unsampled"),
        ("parentbased_traceidratio", "0", "sampled"),
        ("unknown", "0", "root sampled"),
    ],
)
def test_each_sampler_keeps_what_the_specification_says(export, sampler, argument, expected):
    def work(server):
        server.request("/v1/list", {"bank": "root"})
        for bank, flags in [("sampled", "01"), ("unsampled", "00")]:
            parent = {"traceparent": f"00-{TRACE}-{PARENT}-{flags}"}
            server.request("/v1/list", {"bank": bank}, headers=parent)

    posts = export(work, **PROTOBUF, OTEL_TRACES_SAMPLER=sampler, OTEL_TRACES_SAMPLER_ARG=argument)
    kept = [attributes(span)["gen_ai.memory.store.id"] for span in spans_of(posts)]
    assert kept == expected.split()


def test_a_ratio_keeps_whole_traces_and_all_that_a_lower_one_keeps(export):
    chance = random.Random(1)
    traces = [chance.randbytes(16).hex() for _ in range(200)]

    def work(server):
        for trace in traces * 2:
            server.call("banks", traceparent=f"00-{trace}-{PARENT}-01")

    def kept(ratio):
        sampler = {"OTEL_TRACES_SAMPLER": "traceidratio", "OTEL_TRACES_SAMPLER_ARG": ratio}
        ids = [span.trace_id.hex() for span in spans_of(export(work, **PROTOBUF, **sampler))]
        assert all(ids.count(each) == 2 for each in ids)
        return set(ids)

    quarter, half = kept("0.25"), kept("0.5")
    assert 30 < len(quarter) < 70 < len(half) < 130
    assert quarter < half


@pytest.mark.parametrize(
    ("exporters", "printed", "posted"),
    [("console", 1, 0), ("otlp,console", 1, 1), ("otlp", 0, 1), ("none", 0, 0)],
)
def test_each_named_exporter_gets_the_spans(export, capfd, exporters, printed, posted):
    assert len(export(one_call, OTEL_TRACES_EXPORTER=exporters)) == posted
    lines = [line for line in capfd.readouterr().err.splitlines() if "resourceSpans" in line]
    assert [span.name for line in lines for span in spans_in(line)] == ["memactor.banks"] * printed


def test_the_console_needs_no_collector(serve, capfd):
    server = serve("--log-level", "off", env={"OTEL_TRACES_EXPORTER": "console"})
    one_call(server)
    server.stop()
    assert [span.name for span in spans_in(capfd.readouterr().err)] == ["memactor.banks"]
