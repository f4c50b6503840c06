#include "persistence/postgres/connection.hpp"

#include "core/base/ascii.hpp"
#include "core/base/text.hpp"

#include <libpq-fe.h>
#include <poll.h>

namespace memactor::detail {
namespace {

constexpr unsigned bytea_type = 17;
constexpr unsigned bigint_type = 20;
constexpr unsigned bytea_array_type = 1001;
constexpr unsigned bigint_array_type = 1016;
constexpr int binary_format = 1;
constexpr double setup_seconds = 5;

constexpr auto session_settings = R"(
  SET lock_timeout = '5s';
  SET idle_in_transaction_session_timeout = '5s';
  SET default_transaction_isolation = 'read committed';
  SET client_min_messages = warning;
  SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') IN ('off', 'local');
)";

/// The same for one transaction, since behind a pooler the session is shared with other clients.
constexpr auto transaction_isolation = "SET transaction_isolation = 'read committed'";
constexpr auto transaction_settings = R"(
  SELECT set_config('lock_timeout', '5s', true), set_config('client_min_messages', 'warning', true),
    CASE WHEN current_setting('synchronous_commit') IN ('off', 'local')
      THEN set_config('synchronous_commit', 'on', true) END
)";

void put_big_endian(std::string& out, std::uint64_t number, unsigned bytes) {
  while (bytes-- > 0) {
    out += static_cast<char>(number >> (8 * bytes));
  }
}

std::string array_head(unsigned element_type, std::size_t size) {
  std::string out;
  // One dimension, no nulls, the elements' type, the length, and the first index.
  for (const std::uint64_t word : std::array<std::uint64_t, 5>{1, 0, element_type, size, 1}) {
    put_big_endian(out, word, 4);
  }
  return out;
}

std::string first_line(const char* text) {
  const std::string_view whole = text != nullptr ? text : "";
  const auto line = trimmed(whole.substr(0, whole.find('\n')));
  return invalid_utf8_at(line) ? "its message is not in UTF-8" : std::string(line);
}

/// libpq's own complaints would quote the URL, or the piece of a password that it took for a host
/// or a port.
void check_pg_url(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  bool sound = parsed != nullptr;
  for (const auto* each = parsed.get(); sound && each->keyword != nullptr; ++each) {
    const std::string_view name = each->keyword;
    for (const auto& part : split_list(each->val != nullptr ? each->val : "", ',')) {
      // A socket's folder may have any name, and an abstract socket's starts with '@'.
      const bool bad_host =
          name == "host" && part[0] != '/' && part.find('@', 1) != std::string_view::npos;
      const bool bad_port = name == "port" && !std::ranges::all_of(part, is_digit);
      sound = sound && !bad_host && !bad_port;
    }
  }
  if (!sound) {
    invalid("the store is not a PostgreSQL URL that libpq can read; in a password, write @ as %40, "
            "/ as %2F and % as %25");
  }
}

} // namespace

pg_value::pg_value(std::string_view given) : type(bytea_type), bytes(given) {}

pg_value pg_value::whole(std::uint64_t number) {
  std::string out;
  put_big_endian(out, number, sizeof(number));
  return {bigint_type, std::move(out)};
}

pg_value::pg_value(const std::vector<std::uint64_t>& numbers)
    : type(bigint_array_type), bytes(array_head(bigint_type, numbers.size())) {
  for (const auto number : numbers) {
    put_big_endian(bytes, sizeof(number), 4);
    put_big_endian(bytes, number, sizeof(number));
  }
}

pg_value::pg_value(const std::vector<std::string_view>& elements)
    : type(bytea_array_type), bytes(array_head(bytea_type, elements.size())) {
  for (const auto element : elements) {
    put_big_endian(bytes, element.size(), 4);
    bytes += element;
  }
}

pg_rows::pg_rows(pg_result* owned) : result_(owned, PQclear) {}

bool pg_rows::next() { return ++row_ < PQntuples(result_.get()); }

std::string_view pg_rows::bytes(int column) const {
  return {PQgetvalue(result_.get(), row_, column),
          static_cast<std::size_t>(PQgetlength(result_.get(), row_, column))};
}

std::uint64_t pg_rows::number(int column) const {
  std::uint64_t value = 0;
  for (const unsigned char byte : bytes(column)) {
    value = value << 8U | byte;
  }
  return value;
}

digest pg_rows::hash(int column) const { return digest_from(bytes(column)); }

std::uint64_t pg_rows::changed() const {
  return std::strtoull(PQcmdTuples(result_.get()), nullptr, 10);
}

pg_connection::pg_connection(const std::string& url) {
  check_pg_url(url);
  // What the URL says overrides the entries before it.
  const std::array<const char*, 5> names{"connect_timeout", "target_session_attrs",
                                         "fallback_application_name", "dbname", nullptr};
  const char* timeout = std::getenv("PGCONNECT_TIMEOUT") != nullptr ? "" : "3";
  const std::array<const char*, 5> values{timeout, "read-write", "memactor", url.c_str(), nullptr};
  handle_ = PQconnectdbParams(names.data(), values.data(), 1);
  try {
    if (PQstatus(handle_) != CONNECTION_OK || PQsetnonblocking(handle_, 1) != 0) {
      const auto cause = first_line(PQerrorMessage(handle_));
      // A server that answers and refuses the login will not change its mind by itself.
      const bool has_answered =
          PQconnectionNeedsPassword(handle_) != 0 || cause.find("FATAL") != std::string::npos;
      const bool is_crowded = cause.find("too many") != std::string::npos ||
                              cause.find("connection slots") != std::string::npos;
      if (has_answered && !is_crowded &&
          PQpingParams(names.data(), values.data(), 1) == PQPING_OK) {
        throw failure({error_code::unavailable, "cannot reach the database: " + cause, "store"});
      }
      lose(cause);
    }
    PQsetNoticeReceiver(
        handle_,
        [](void* self, const PGresult* notice) {
          // Unlike its text, a warning's source is not translated.
          const char* source = PQresultErrorField(notice, PG_DIAG_SOURCE_FUNCTION);
          static_cast<pg_connection*>(self)->unreplicated_ |=
              source != nullptr && std::string_view(source) == "SyncRepWaitForLSN";
        },
        this);
    // A pooler makes up the id of a process, since it has many.
    auto process =
        finish(PQsendQuery(handle_, "SELECT pg_backend_pid()"), after_seconds(setup_seconds));
    process.next();
    is_pooled_ = process.bytes(0) != std::to_string(PQbackendPID(handle_));
    if (!is_pooled_) {
      script(session_settings, after_seconds(setup_seconds));
    }
  } catch (const failure& cause) {
    PQfinish(handle_);
    throw failure(cause.problem());
  }
}

pg_connection::~pg_connection() { PQfinish(handle_); }

pg_rows pg_connection::run(const char* sql, const std::vector<pg_value>& values, deadline until) {
  std::vector<Oid> types;
  std::vector<const char*> starts;
  std::vector<int> sizes;
  for (const auto& value : values) {
    types.push_back(value.type);
    starts.push_back(value.bytes.data());
    sizes.push_back(static_cast<int>(value.bytes.size()));
  }
  const std::vector<int> formats(values.size(), binary_format);
  const auto count = static_cast<int>(values.size());
  if (is_pooled_) {
    // Statements without names, up to one sync, reach one server process as one transaction.
    const bool is_sent = PQenterPipelineMode(handle_) == 1 &&
                         PQsendQueryParams(handle_, transaction_isolation, 0, nullptr, nullptr,
                                           nullptr, nullptr, 0) == 1 &&
                         PQsendQueryParams(handle_, transaction_settings, 0, nullptr, nullptr,
                                           nullptr, nullptr, 0) == 1 &&
                         PQsendQueryParams(handle_, sql, count, types.data(), starts.data(),
                                           sizes.data(), formats.data(), binary_format) == 1 &&
                         PQpipelineSync(handle_) == 1;
    return finish(is_sent ? 1 : 0, until);
  }
  if (!prepared_.contains(sql)) {
    const auto name = fmt::format("memactor_{}", prepared_.size());
    finish(PQsendPrepare(handle_, name.c_str(), sql, count, types.data()), until);
    prepared_[sql] = name;
  }
  return finish(PQsendQueryPrepared(handle_, prepared_[sql].c_str(), count, starts.data(),
                                    sizes.data(), formats.data(), binary_format),
                until);
}

void pg_connection::script(const std::string& sql, deadline until) {
  finish(PQsendQuery(handle_, sql.c_str()), until);
}

pg_rows pg_connection::last_result(deadline until) {
  pg_rows last;
  for (bool more = true; more;) {
    while (PQisBusy(handle_) == 1) {
      await(POLLIN, until);
    }
    const pg_rows next(PQgetResult(handle_));
    const auto* result = next.result_.get();
    if (result == nullptr) {
      // In a pipeline, this only ends one statement.
      more = PQpipelineStatus(handle_) != PQ_PIPELINE_OFF && PQstatus(handle_) == CONNECTION_OK;
    } else if (PQresultStatus(result) == PGRES_PIPELINE_SYNC) {
      more = PQexitPipelineMode(handle_) != 1;
    } else if (PQresultStatus(result) != PGRES_PIPELINE_ABORTED) {
      last = next;
    }
  }
  if (is_pooled_ && PQstatus(handle_) != CONNECTION_OK) {
    lose(first_line(PQerrorMessage(handle_)));
  }
  return last;
}

pg_rows pg_connection::finish(int sent, deadline until) {
  if (sent != 1) {
    lose(first_line(PQerrorMessage(handle_)));
  }
  while (PQflush(handle_) == 1) {
    await(POLLIN | POLLOUT, until);
  }
  const auto last = last_result(until);
  const auto* result = last.result_.get();
  const auto status = PQresultStatus(result);
  if (unreplicated_) {
    lose("the wait for its standby was cancelled");
  }
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) {
    return last;
  }
  // An error's detail may quote a row, so only its first line is passed on.
  const auto cause = first_line(PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
  const auto state = first_line(PQresultErrorField(result, PG_DIAG_SQLSTATE));
  const bool demoted = state == "25006";
  if (first_line(PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED)) != "ERROR" || demoted) {
    lose(cause.empty() ? first_line(PQerrorMessage(handle_)) : cause);
  }
  const bool damaged = state.starts_with("23") || state.starts_with("XX");
  throw pg_failure(
      state.starts_with("40") ? pg_failure::kind::raced : pg_failure::kind::refused,
      {damaged ? error_code::corrupt : error_code::unavailable, "the database refused: " + cause});
}

void pg_connection::await(short events, deadline until) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - deadline::clock::now());
  pollfd watched{PQsocket(handle_), events, 0};
  const int ready =
      ::poll(&watched, 1, static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, 60'000)));
  if (ready == 0 && deadline::clock::now() >= until) {
    lose("it did not answer in time");
  }
  if (PQconsumeInput(handle_) != 1) {
    lose(first_line(PQerrorMessage(handle_)));
  }
}

void pg_connection::lose(std::string_view cause) {
  lost_ = true;
  throw pg_failure(pg_failure::kind::unknown,
                   {error_code::unavailable, fmt::format("cannot reach the database: {}", cause)});
}

bool pg_connection::usable() {
  // A server says nothing to an idle client but goodbye.
  pollfd watched{PQsocket(handle_), POLLIN, 0};
  return !lost_ && PQstatus(handle_) == CONNECTION_OK && ::poll(&watched, 1, 0) == 0;
}

std::uint64_t pg_connection::server_process() const {
  return static_cast<std::uint64_t>(PQbackendPID(handle_));
}

std::string pg_connection::place() const {
  return fmt::format("{}:{}/{}", PQhost(handle_), PQport(handle_), PQdb(handle_));
}

} // namespace memactor::detail
