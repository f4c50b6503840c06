// `memactor._native`: the runtime behind a JSON interface. `_native.pyi` describes it.

#include "frontends/operations.hpp"
#include "frontends/support.hpp"
#include "python/native/callback.hpp"
#include "python/native/mailbox.hpp"
#include "python/native/values.hpp"

#include <memactor/json.hpp>

#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

namespace memactor::python {
namespace {

namespace json = boost::json;

void install_callbacks(config& settings, const nb::dict& functions) {
  using texts = std::vector<std::string>;
  if (functions.contains("summariser")) {
    settings.language_model = [call = callback(functions["summariser"])](const model_prompt& ask) {
      return json::value_to<std::string>(call(json::object{
          {"system", ask.system}, {"user", ask.user}, {"max_tokens", ask.max_tokens}}));
    };
  }
  if (functions.contains("embedder")) {
    settings.embed = [call = callback(functions["embedder"])](const texts& batch) {
      return json::value_to<std::vector<std::vector<float>>>(call(json::value_from(batch)));
    };
  }
  if (functions.contains("reranker")) {
    settings.rerank = [call = callback(functions["reranker"])](const std::string& query,
                                                               const texts& batch) {
      return json::value_to<std::vector<double>>(
          call(json::array{json::value_from(query), json::value_from(batch)}));
    };
  }
  if (functions.contains("token_counter")) {
    settings.tokens = {nb::cast<std::string>(functions["token_counter_name"]),
                       [call = callback(functions["token_counter"])](std::string_view text) {
                         return json::value_to<std::uint64_t>(call(json::string_view(text)));
                       }};
  }
}

std::string bytes_of(nb::handle bytes) {
  const auto held = nb::cast<nb::bytes>(bytes);
  return {held.c_str(), held.size()};
}

runtime open_runtime(nb::handle file, const nb::list& overrides, const nb::dict& functions) {
  std::vector<std::string> lines;
  for (const auto line : overrides) {
    lines.push_back(bytes_of(line));
  }
  auto settings = value_or_raise(
      load_config(file.is_none() ? std::nullopt : std::optional(bytes_of(file)), lines));
  install_callbacks(settings, functions);
  auto opened = in_background(
      [settings = std::move(settings)]() mutable { return runtime::open(std::move(settings)); });
  wait_for(opened);
  return value_or_raise(opened.get());
}

const frontend::operation& operation_named(std::string_view name) {
  try {
    return frontend::find_operation(name);
  } catch (const frontend::failure& refused) {
    raise(refused.problem());
  }
}

nb::object call(const runtime& memory, std::string_view name, nb::handle fields,
                nb::handle simplify) {
  const auto& op = operation_named(name);
  sent_texts sent;
  auto request = from_python(fields, simplify, &sent);
  const auto promise = std::make_shared<std::promise<result<json::value>>>();
  auto answer = promise->get_future();
  // An interrupt ends this call, and with it any wait.
  std::stop_source stop;
  const std::shared_ptr<void> stop_on_return(nullptr, [&stop](void*) { stop.request_stop(); });
  {
    const outside_python released;
    op.start(memory, std::move(request), stop.get_token(),
             [promise](result<json::value> reply) { promise->set_value(std::move(reply)); });
  }
  wait_for(answer);
  return to_python(value_or_raise(answer.get()), sent);
}

/// Python may drop a mailbox before its answers have come.
struct shared_mailbox {
  std::shared_ptr<mailbox> box = std::make_shared<mailbox>();
};

/// Gives what cancels the call.
std::stop_source start(const runtime& memory, std::string_view name, nb::handle fields,
                       nb::handle simplify, const shared_mailbox& to, std::uint64_t ticket) {
  const auto& op = operation_named(name);
  auto request = from_python(fields, simplify);
  const outside_python released;
  std::stop_source stop;
  op.start(
      memory, std::move(request), stop.get_token(),
      [box = to.box, ticket](result<json::value> reply) { box->post(ticket, std::move(reply)); });
  return stop;
}

subscription subscribe(const runtime& memory, nb::object function, nb::handle filter,
                       nb::handle simplify) {
  auto wanted = value_or_raise(from_json<trace_filter>(from_python(filter, simplify)));
  const callback deliver(std::move(function));
  const outside_python released;
  return memory.subscribe([deliver](const trace_event& event) { deliver(to_json(event)); },
                          std::move(wanted));
}

nb::object describe_operations() {
  json::array table;
  for (const auto& op : frontend::operations()) {
    table.push_back(json::object{{"name", op.name},
                                 {"summary", op.summary},
                                 {"role", to_string(op.role)},
                                 {"repeat", to_string(op.repeat)},
                                 {"request", op.request_schema()},
                                 {"reply", op.reply_schema()}});
  }
  return to_python(table);
}

void define(nb::module_& module) {
  // A runtime that a daemon thread or a forked child still holds at the exit is left on purpose.
  nb::set_leak_warnings(false);

  nb::class_<shared_mailbox>(module, "Mailbox")
      .def(nb::init<>())
      .def("fileno", [](const shared_mailbox& self) { return self.box->descriptor(); })
      .def("take", [](const shared_mailbox& self) { return self.box->take(); });

  nb::class_<std::stop_source>(module, "Call").def("cancel", [](std::stop_source& self) {
    const outside_python released;
    self.request_stop();
  });

  nb::class_<subscription>(module, "Subscription")
      .def("cancel", [](subscription& self, std::optional<double> seconds) {
        wind_up([taken = std::exchange(self, {})]() mutable { taken.cancel(); }, seconds);
      });

  nb::class_<runtime>(module, "Runtime")
      .def("call", call)
      .def("start", start)
      .def("subscribe", subscribe)
      .def("settings", [](const runtime& self) { return to_python(to_json(self.settings())); })
      .def("close", [](const runtime& self, std::optional<double> seconds) {
        wind_up([self] { self.close(); }, seconds);
      });

  module.def("open", open_runtime, nb::arg().none(), nb::arg(), nb::arg());
  module.def("operations", describe_operations);
  module.def("version", version);
  module.def("estimate_tokens", estimate_tokens);
  module.def("stop_callbacks", stop_callbacks);
  module.def("never_free", [](nb::handle object) { object.inc_ref(); });
}

} // namespace
} // namespace memactor::python

NB_MODULE(_native, module) { memactor::python::define(module); }
