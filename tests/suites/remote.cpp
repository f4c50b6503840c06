#define CAF_SUITE remote

// The public messages, between this process and tests/remote/peer.cpp.

#include "tests/support/test.hpp"

#include <memactor/actors.hpp>

#include <caf/actor_system_config.hpp>
#include <caf/io/middleman.hpp>
#include <caf/scoped_actor.hpp>
#include <caf/typed_event_based_actor.hpp>

namespace {

using frontend::member;

/// A value that has every field of the schema, each unlike its default.
json::value sample_of(const json::value& schema) {
  for (const auto* choices : {"anyOf", "oneOf"}) {
    if (const auto* list = member(schema, choices).if_array()) {
      return sample_of(list->front());
    }
  }
  const auto& usual = member(schema, "default");
  if (const auto* words = member(schema, "enum").if_array()) {
    return words->front() != usual ? words->front() : words->at(1);
  }
  const auto& types = member(schema, "type");
  const auto& type = types.is_array() ? types.at(0) : types;
  if (const auto* properties = member(schema, "properties").if_object()) {
    json::object fields;
    for (const auto& each : *properties) {
      fields[each.key()] = sample_of(each.value());
    }
    return fields;
  }
  if (type == "array") {
    return json::array(2, sample_of(member(schema, "items")));
  }
  if (type == "object") {
    return json::object{{"name", sample_of(member(schema, "additionalProperties"))}};
  }
  if (member(schema, "format") == "date-time") {
    return "2031-02-03T04:05:06.000007Z";
  }
  if (type == "boolean") {
    return usual != true;
  }
  if (type == "integer") {
    return 5'000'000'007;
  }
  // CAF's own serialiser corrupts a number this small.
  return type == "number" ? json::value(5e-320) : json::value("naïve \"text\"\n");
}

template <class T>
T sample() {
  return must(from_json<T>(sample_of(json_schema<T>())));
}

struct networked_settings : caf::actor_system_config {
  networked_settings() {
    load<caf::io::middleman>();
    memactor::add_message_types(*this);
  }
};

struct two_processes {
  two_processes() : peer(::popen(MEMACTOR_PEER, "r")) { // NOLINT(cert-env33-c): a fixed path.
    std::array<char, 64> line{};
    std::istringstream ports(std::fgets(line.data(), line.size(), peer));
    owners = connect<memory_actor>(ports);
    scouts = connect<memory_actor>(ports);
    mirror = connect<caf::actor>(ports);
  }
  two_processes(const two_processes&) = delete;
  ~two_processes() {
    caf::anon_send_exit(mirror, caf::exit_reason::user_shutdown);
    CAF_CHECK_EQUAL(::pclose(peer), 0);
  }

  template <class Handle>
  Handle connect(std::istream& ports) {
    std::uint16_t port = 0;
    ports >> port;
    return system.middleman().remote_actor<Handle>("127.0.0.1", port).value();
  }

  /// The answer, or CAF's error.
  caf::message exchange(const caf::actor& receiver, const caf::message& sent) {
    const caf::scoped_actor self(system);
    receiver->enqueue(self->ctrl(), caf::make_message_id(1), sent, nullptr);
    CAF_REQUIRE(self->await_data(caf::blocking_actor::timeout_type::clock::now() + 30s));
    return self->dequeue()->move_content_to_message();
  }

  template <class Answer, class Message>
  Answer answer_of(const caf::actor& receiver, const Message& sent) {
    const auto answer = exchange(receiver, caf::make_message(sent));
    CAF_REQUIRE(answer.template match_elements<Answer>());
    return answer.template get_as<Answer>(0);
  }

  template <class Reply, class Request>
  result<Reply> call(const memory_actor& receiver, const Request& request) {
    return answer_of<result<Reply>>(caf::actor_cast<caf::actor>(receiver), request);
  }

  template <class Message>
  void check_crossing() {
    const auto sent = sample<Message>();
    CAF_CHECK_EQUAL(write_json(to_json(answer_of<Message>(mirror, sent))),
                    write_json(to_json(sent)));
  }

  template <class Request, class Reply>
  void check_operation() {
    check_crossing<Request>();
    const result<Reply> reply = sample<Reply>();
    CAF_CHECK_EQUAL(write_json(to_json(*answer_of<result<Reply>>(mirror, reply))),
                    write_json(to_json(*reply)));
    // The gateway knows the request, and answers with the operation's own type.
    CAF_CHECK(call<Reply>(scouts, sample<Request>()).error().code == error_code::denied);
  }

  networked_settings settings;
  caf::actor_system system{settings};
  std::FILE* peer;
  memory_actor owners;
  memory_actor scouts;
  caf::actor mirror;
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(remote, two_processes)

CAF_TEST(every request and result and event crosses whole) {
#define CHECK_OPERATION(op) check_operation<op##_request, op##_reply>();
  MEMACTOR_OPERATIONS(CHECK_OPERATION)
#undef CHECK_OPERATION
  check_crossing<trace_event>();
}

CAF_TEST(a remote memory actor stores and answers) {
  const auto added = must(call<append_reply>(owners, append_request{"b", {{"hello"}}}));
  const auto found = must(call<get_reply>(owners, get_request{"b", added.ids.at(0)}));
  CHECK_JSON(to_json(found).at("item").at("content"), R"("hello")");
}

CAF_TEST(bad values reach the runtime and come back as errors with their field) {
  append_request request{"b", {{"hello"}}};
  request.items[0].with.confidence = std::numeric_limits<double>::infinity();
  CAF_CHECK(call<append_reply>(owners, request).error().field == "items[0].confidence");
  request.items[0] = {"broken \xFF"};
  CAF_CHECK(call<append_reply>(owners, request).error().field == "items[0].content");
}

CAF_TEST(a bound actor has the rights of its agent and no others) {
  const append_request request{"b", {{"hello"}}};
  CAF_CHECK(call<append_reply>(scouts, request).error().code == error_code::denied);
  must(call<grant_reply>(owners, must(from_json<grant_request>(
                                     with(R"({"bank":"b","grantee":"scout","role":"write"})")))));
  const auto added = must(call<append_reply>(scouts, request));
  const auto found = must(call<get_reply>(owners, get_request{"b", added.ids.at(0)}));
  CHECK_HAS(write_json(to_json(found)), R"("scout")");
}

CAF_TEST(a subscriber on another node gets the events) {
  std::atomic<int> writes = 0;
  const auto counter = [](trace_subscriber::pointer,
                          std::atomic<int>* count) -> trace_subscriber::behavior_type {
    return {[count](const trace_event& event) { *count += event.bank == "b" ? 1 : 0; }};
  };
  const auto subscriber = system.spawn(counter, &writes);
  CAF_CHECK(answer_of<bool>(mirror, subscriber));
  for (int count = 0; count < 3; ++count) {
    must(call<append_reply>(owners, append_request{"b", {{"hello"}}}));
  }
  CAF_CHECK(eventually([&] { return writes == 3; }));
  caf::anon_send_exit(subscriber, caf::exit_reason::user_shutdown);
}

CAF_TEST_FIXTURE_SCOPE_END()
