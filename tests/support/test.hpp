#pragma once

// Most tests speak JSON to a real runtime, through the operation table that every surface uses.

#include "frontends/operations.hpp"
#include "frontends/support.hpp"

#include <caf/test/unit_test.hpp>

#include <atomic>
#include <filesystem>

namespace json = boost::json;
using namespace memactor;
using namespace std::chrono_literals;
/// The value of a call that must have succeeded.
template <class T>
T must(memactor::result<T> outcome) {
  return memactor::frontend::unwrap(std::move(outcome));
}
using strings = std::vector<std::string>;

/// The two sides of a check, which last until the end of its statement.
template <class Left, class Right>
struct compared {
  const Left& left;
  const Right& right;

  template <class Comparison>
  void check(const char* file, std::size_t line, const char* text) const {
    caf::test::detail::check(caf::test::engine::current_test(), file, line, text, false,
                             Comparison()(left, right), left, right);
    caf::test::engine::last_check_file(file);
    caf::test::engine::last_check_line(line);
  }
};
template <class Left, class Right>
compared(const Left&, const Right&) -> compared<Left, Right>;

// CAF's own keeps each side as a reference, which dangles if it leads into a temporary.
#undef CAF_CHECK_FUNC
#define CAF_CHECK_FUNC(func, x, y)                                                                 \
  compared{x, y}.template check<func>(__FILE__, __LINE__, CAF_FUNC_EXPR(func, x, y))

/// Checks that a JSON value equals the one in `expected`, and shows both if not.
#define CHECK_JSON(actual, expected)                                                               \
  CAF_CHECK_EQUAL(write_json(actual), write_json(must(parse_json(expected))))
#define CHECK_HAS(text, part) CAF_CHECK_EQUAL(containing(text, part), std::string(part))
#define CHECK_LACKS(text, part) CAF_CHECK_EQUAL(std::string(text).find(part), std::string::npos)

/// `part` if the text has it, else the whole text.
std::string containing(std::string_view text, std::string_view part);

std::string text_of(const json::value& value);
/// The values at a JSON pointer within each element.
json::array pluck(const json::value& list, std::string_view pointer);
std::string repeated(std::string_view text, std::size_t times);

/// Parses JSON in which each `$` stands for the next of `values`.
json::value fill(std::string_view pattern, const std::vector<json::value>& values);

template <class T>
json::value as_json(const T& value) {
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    return json::string_view(std::string_view(value));
  } else if constexpr (std::is_same_v<T, strings>) {
    return json::array(value.begin(), value.end());
  } else {
    return json::value(value);
  }
}

template <class... Values>
json::value with(std::string_view pattern, const Values&... values) {
  std::vector<json::value> all;
  (all.push_back(as_json(values)), ...);
  return fill(pattern, all);
}

/// A folder that is removed with this object.
class scratch_folder {
public:
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  ~scratch_folder();

  std::string path(std::string_view name = "") const { return root_ / name; }
  std::string write(std::string_view name, std::string_view bytes) const;
  /// Every byte of every file.
  std::string all_bytes() const;

private:
  std::filesystem::path root_;
};

std::string read_all(const std::string& path);

/// Polls for something that another thread or process will do. False after 20 seconds.
bool eventually(const std::function<bool()>& condition);

/// A runtime on a real file, with a clock that the test moves. Under `tests/with-postgres` its
/// store is that database, emptied.
class fixture {
public:
  fixture();

  /// Opens the store on first use, so that a test can change `settings` before.
  const runtime& memory();
  void restart() { memory_.reset(); }
  void adopt(runtime opened) { memory_ = std::move(opened); }
  void advance(std::chrono::seconds time) { *now_ += std::chrono::microseconds(time).count(); }

  /// The whole reply. Without a `bank`, an operation that takes one gets `b`.
  json::object ask(std::string_view op, json::value fields);

  /// Requires success.
  template <class... Values>
  json::object call(std::string_view op, std::string_view fields = "{}", const Values&... values) {
    return succeeded(ask(op, with(fields, values...)));
  }

  /// `code: message`, or `ok`.
  template <class... Values>
  std::string error_of(std::string_view op, std::string_view fields, const Values&... values) {
    return outcome_text(ask(op, with(fields, values...)));
  }

  /// Appends one item with these other fields, and gives its id.
  template <class... Values>
  std::string note(std::string_view content, std::string_view fields = "{}",
                   const Values&... values) {
    auto added = with(fields, values...);
    added.as_object()["content"] = content;
    return text_of(call("append", R"({"items":[$]})", added).at("ids").at(0));
  }

  json::array listed(std::string_view fields = "{}") {
    return pluck(call("list", fields).at("items"), "/content");
  }
  json::array recalled(std::string_view query, std::string_view fields = "{}");
  std::string transaction_of(const std::string& id) {
    return text_of(call("get", R"({"id":$})", id).at("item").at("transaction"));
  }
  bool verifies() { return call("verify").at("valid").as_bool(); }

  /// Changes the closed store's file behind the runtime's back. Gives the first value of the
  /// result.
  std::string sql(const std::string& statements);

  /// The folder of real input. Without it, the suite ends and reports a skip.
  std::filesystem::path data_folder(std::string_view name) const;

  bool on_postgres() const { return settings.store.starts_with("postgresql://"); }
  /// All of a SQLite store's files, or the live rows of a PostgreSQL one.
  std::string stored_bytes();

  scratch_folder folder;
  config settings;

private:
  static json::object succeeded(json::object reply);
  static std::string outcome_text(const json::object& reply);

  std::shared_ptr<std::atomic<std::int64_t>> now_;
  std::optional<runtime> memory_;
};
