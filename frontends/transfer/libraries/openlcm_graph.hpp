#pragma once

#include "frontends/transfer/libraries/reading.hpp"

#include <unordered_map>

namespace memactor::frontend {

/// Turns OpenLCM's summary nodes into items. Ours form a tree within a session, and theirs need
/// not: a node that does not fit becomes a note, so that it keeps all of its lineage.
class openlcm_graph {
public:
  static std::string message_id(std::string_view store_id);

  /// All messages come first, in order.
  void add_message(const std::string& id, const std::string& session, timestamp time,
                   bool system_prompt);
  /// Nodes come in the order in which they were made. One with no sources keeps its session.
  imported_item add_node(const boost::json::object& row, notice_counts& notices);

private:
  struct vertex {
    std::string session;
    /// Whether a summary may still take it as a source.
    bool open = true;
  };

  std::vector<std::string> named_sources(const boost::json::object& row) const;
  std::vector<std::string> earlier_messages(const std::string& session, timestamp time) const;

  std::unordered_map<std::string, vertex> vertices_;
  std::unordered_map<std::string, std::vector<std::pair<timestamp, std::string>>> messages_;
};

} // namespace memactor::frontend
