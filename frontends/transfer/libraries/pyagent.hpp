#pragma once

// The items of pyagent-context, which are the same in its snapshots, sessions and database.

#include "frontends/transfer/item_source.hpp"

#include <unordered_set>

namespace memactor::frontend {

/// Whether it is a ledger's snapshot, or one item.
bool is_pyagent_row(const boost::json::object& row);

/// Reads the rows of one file, in order. Throws `failure`.
class pyagent_reader {
public:
  pyagent_reader(notice_counts& notices, std::function<date_order()> order)
      : notices_(notices), order_(std::move(order)) {}

  /// An item goes to `session` or else to `usual_session`; a snapshot's have no usual one.
  std::vector<imported_item> read(const boost::json::object& row,
                                  const std::optional<std::string>& session,
                                  const std::string& usual_session);

private:
  void add(const boost::json::value& given, const std::optional<std::string>& session,
           std::vector<imported_item>& items);

  notice_counts& notices_;
  std::function<date_order()> order_;
  std::unordered_set<std::string> known_ids_;
};

} // namespace memactor::frontend
