#include "tests/support/test.hpp"

#include <libpq-fe.h>
#include <sqlite3.h>

#include <fstream>
#include <set>
#include <sstream>
#include <thread>

namespace fs = std::filesystem;

namespace {

std::string postgres_sql(const std::string& url, const std::string& statements) {
  const std::unique_ptr<PGconn, decltype(&PQfinish)> db(PQconnectdb(url.c_str()), PQfinish);
  const auto script = "SET client_min_messages = error; SET search_path = memactor;" + statements;
  const std::unique_ptr<PGresult, decltype(&PQclear)> found(PQexec(db.get(), script.c_str()),
                                                            PQclear);
  if (*PQerrorMessage(db.get()) != '\0') {
    CAF_FAIL(PQerrorMessage(db.get()));
  }
  return PQntuples(found.get()) > 0 ? PQgetvalue(found.get(), 0, 0) : "";
}

} // namespace

std::string containing(std::string_view text, std::string_view part) {
  return std::string(text.find(part) != std::string_view::npos ? part : text.substr(0, 2000));
}

std::string text_of(const json::value& value) {
  return value.is_string() ? std::string(value.get_string()) : write_json(value);
}

json::array pluck(const json::value& list, std::string_view pointer) {
  json::array values;
  for (const auto& element : list.as_array()) {
    json::error_code missing;
    const auto* found = element.find_pointer(pointer, missing);
    values.push_back(found != nullptr ? *found : json::value());
  }
  return values;
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) {
    all += text;
  }
  return all;
}

json::value fill(std::string_view pattern, const std::vector<json::value>& values) {
  std::string text;
  std::size_t next = 0;
  for (const char c : pattern) {
    text += c == '$' && next < values.size() ? write_json(values[next++]) : std::string(1, c);
  }
  return must(parse_json(text));
}

scratch_folder::scratch_folder() {
  std::string name = fs::temp_directory_path() / "memactor-test-XXXXXX";
  CAF_REQUIRE(::mkdtemp(name.data()) != nullptr);
  root_ = name;
}

scratch_folder::~scratch_folder() { fs::remove_all(root_); }

std::string scratch_folder::write(std::string_view name, std::string_view bytes) const {
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

std::string scratch_folder::all_bytes() const {
  // Another process does the reading: closing a descriptor here would drop SQLite's locks.
  auto* pipe = ::popen(fmt::format("cat '{}'/*", root_.string()).c_str(), "r");
  std::string bytes;
  std::vector<char> buffer(1U << 16U);
  while (const auto got = std::fread(buffer.data(), 1, buffer.size(), pipe)) {
    bytes.append(buffer.data(), got);
  }
  CAF_REQUIRE_EQUAL(::pclose(pipe), 0);
  return bytes;
}

std::string read_all(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

fs::path fixture::data_folder(std::string_view name) const {
  constexpr int skipped = 77;
  const char* root = std::getenv("MEMACTOR_DATA");
  auto input = fs::path(root != nullptr ? root : "") / name;
  if (root == nullptr || !fs::exists(input)) {
    fs::remove_all(folder.path());
    fmt::print("skipped: MEMACTOR_DATA names no folder that holds {}\n", name);
    std::fflush(stdout);
    std::_Exit(skipped);
  }
  return input;
}

bool eventually(const std::function<bool()>& condition) {
  const auto until = std::chrono::steady_clock::now() + 20s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > until) {
      return false;
    }
    std::this_thread::sleep_for(2ms);
  }
  return true;
}

fixture::fixture()
    : now_(std::make_shared<std::atomic<std::int64_t>>(
          must(parse_time("2026-01-01T00:00:00Z")).time_since_epoch().count())) {
  settings.store = folder.path("store.db");
  if (const char* database = std::getenv("MEMACTOR_TEST_POSTGRES")) {
    settings.store = database;
    sql("DROP SCHEMA IF EXISTS memactor CASCADE");
  }
  settings.audit.signing_key = folder.path("signing.key");
  settings.clock = [now = now_] { return timestamp(std::chrono::microseconds(*now)); };
}

const runtime& fixture::memory() {
  if (!memory_) {
    memory_ = must(runtime::open(settings));
  }
  return *memory_;
}

json::object fixture::ask(std::string_view op, json::value fields) {
  static const auto bankless = [] {
    std::set<std::string_view> names;
    for (const auto& each : frontend::operations()) {
      if (!each.request_schema().at("properties").as_object().contains("bank")) {
        names.insert(each.name);
      }
    }
    return names;
  }();
  auto& request = fields.as_object();
  request["op"] = op;
  if (!bankless.contains(op) && !request.contains("banks") && !request.contains("bank_prefix")) {
    request.emplace("bank", "b");
  }
  return frontend::answer(memory(), std::move(fields));
}

json::array fixture::recalled(std::string_view query, std::string_view fields) {
  auto request = must(parse_json(fields));
  request.as_object()["query"] = query;
  return pluck(succeeded(ask("recall", request)).at("hits"), "/item/content");
}

std::string fixture::stored_bytes() {
  return !on_postgres()
             ? folder.all_bytes()
             : postgres_sql(
                   settings.store,
                   "SELECT string_agg(encode(bytes, 'escape'), '') FROM (SELECT payload FROM "
                   "records UNION ALL "
                   "SELECT name FROM banks UNION ALL SELECT bytes FROM derived) AS t(bytes)");
}

std::string fixture::sql(const std::string& statements) {
  restart();
  if (on_postgres()) {
    return postgres_sql(settings.store, statements);
  }
  sqlite3* db = nullptr;
  sqlite3_open(settings.store.c_str(), &db);
  std::string first;
  const auto keep = [](void* into, int, char** values, char**) {
    *static_cast<std::string*>(into) = values[0] != nullptr ? values[0] : "";
    return 0;
  };
  const int status = sqlite3_exec(db, statements.c_str(), keep, &first, nullptr);
  const std::string message = sqlite3_errmsg(db);
  sqlite3_close(db);
  if (status != SQLITE_OK) {
    CAF_FAIL(message);
  }
  return first;
}

json::object fixture::succeeded(json::object reply) {
  if (reply.at("ok") != true) {
    throw std::runtime_error("the call failed with " + outcome_text(reply));
  }
  return reply;
}

std::string fixture::outcome_text(const json::object& reply) {
  const auto* problem = reply.if_contains("error");
  return problem == nullptr ? "ok"
                            : text_of(problem->at("code")) + ": " + text_of(problem->at("message"));
}
