#pragma once

#include "core/base/crypto.hpp"
#include "core/base/failure.hpp"
#include "core/base/time.hpp"

#include <concepts>
#include <memory>
#include <unordered_map>

struct pg_conn;
struct pg_result;

namespace memactor::detail {

/// A value in PostgreSQL's binary form.
struct pg_value {
  template <std::integral Number>
  pg_value(Number number) : pg_value(whole(static_cast<std::uint64_t>(number))) {}
  pg_value(std::string_view given);
  pg_value(const std::string& given) : pg_value(std::string_view(given)) {}
  pg_value(const digest& hash) : pg_value(bytes_of(hash)) {}
  pg_value(const std::vector<std::uint64_t>& numbers);
  pg_value(const std::vector<std::string_view>& elements);

  unsigned type;
  std::string bytes;

private:
  pg_value(unsigned given_type, std::string given) : type(given_type), bytes(std::move(given)) {}
  static pg_value whole(std::uint64_t number);
};

/// A statement's whole result. Null reads as 0, or as no bytes.
class pg_rows {
public:
  explicit pg_rows(pg_result* owned = nullptr);

  /// Moves to the first row, then to each one after.
  bool next();
  std::uint64_t number(int column) const;
  std::string_view bytes(int column) const;
  digest hash(int column) const;
  std::uint64_t changed() const;

private:
  friend class pg_connection;
  std::shared_ptr<pg_result> result_;
  int row_ = -1;
};

/// What became of a statement that failed.
class pg_failure : public failure {
public:
  enum class kind : std::uint8_t {
    /// The database refused it, and changed nothing.
    refused,
    /// It lost a deadlock, and changed nothing.
    raced,
    /// It may have been carried out.
    unknown
  };
  pg_failure(kind what_became, error problem) : failure(std::move(problem)), fate(what_became) {}
  kind fate;
};

/// One connection, for one thread at a time. Each statement is a transaction of its own, so a
/// process that stalls holds no lock. SQL is always a literal, whose address finds its prepared
/// form.
class pg_connection {
public:
  explicit pg_connection(const std::string& url);
  pg_connection(const pg_connection&) = delete;
  pg_connection& operator=(const pg_connection&) = delete;
  ~pg_connection();

  pg_rows run(const char* sql, const std::vector<pg_value>& values, deadline until);
  /// Several statements without parameters, as one transaction.
  void script(const std::string& sql, deadline until);

  /// False once it has failed, or the server has hung up.
  bool usable();
  /// The id of the process that serves it.
  std::uint64_t server_process() const;
  /// Host, port and database, without credentials.
  std::string place() const;

private:
  pg_rows finish(int sent, deadline until);
  pg_rows last_result(deadline until);
  void await(short events, deadline until);
  [[noreturn]] void lose(std::string_view cause);

  pg_conn* handle_ = nullptr;
  std::unordered_map<const char*, std::string> prepared_;
  bool lost_ = false;
  /// It leads to a pooler such as PgBouncer, so nothing may outlast a transaction.
  bool is_pooled_ = false;
  /// The server said that a commit may not have reached its standby.
  bool unreplicated_ = false;
};

} // namespace memactor::detail
