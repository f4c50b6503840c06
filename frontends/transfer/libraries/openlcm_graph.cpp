#include "frontends/transfer/libraries/openlcm_graph.hpp"

#include "frontends/support.hpp"

namespace memactor::frontend {

std::string openlcm_graph::message_id(std::string_view store_id) {
  return fmt::format("message:{}", store_id);
}

void openlcm_graph::add_message(const std::string& id, const std::string& session, timestamp time,
                                bool system_prompt) {
  vertices_[id] = {session, !system_prompt};
  if (!system_prompt) {
    messages_[session].emplace_back(time, id);
  }
}

std::vector<std::string> openlcm_graph::named_sources(const boost::json::object& row) const {
  const auto listed = parse_json(text_in(row, "source_ids"));
  if (!listed || !listed->is_array()) {
    invalid("'source_ids' must be a JSON array");
  }
  const bool over_nodes = text_in(row, "source_type") == "nodes";
  std::vector<std::string> ids;
  for (const auto& number : listed->get_array()) {
    // A rollover deletes the lower nodes.
    if (auto id = over_nodes ? "node:" + write_json(number) : message_id(write_json(number));
        vertices_.contains(id)) {
      ids.push_back(std::move(id));
    }
  }
  return ids;
}

std::vector<std::string> openlcm_graph::earlier_messages(const std::string& session,
                                                         timestamp time) const {
  std::vector<std::string> ids;
  if (const auto found = messages_.find(session); found != messages_.end()) {
    for (const auto& [stored_at, id] : found->second) {
      if (stored_at <= time) {
        ids.push_back(id);
      }
    }
  }
  return ids;
}

imported_item openlcm_graph::add_node(const boost::json::object& row, notice_counts& notices) {
  imported_item item{.content = text_in(row, "summary"), .id = "node:" + text_in(row, "node_id")};
  auto& with = item.with;
  with.source = "openlcm";
  with.time = time_in(row, "created_at");
  with.metadata["imported_id"] = *item.id;
  if (const auto hint = text_in(row, "expand_hint"); !hint.empty()) {
    with.metadata["expand_hint"] = hint;
  }
  auto& sources = with.derived_from = named_sources(row);
  // A rollover also moves nodes away from their sources' session.
  const auto session =
      sources.empty() ? text_in(row, "session_id") : vertices_.at(sources.front()).session;
  const bool fits = !sources.empty() && std::ranges::all_of(sources, [&](const std::string& id) {
    return vertices_.at(id).open && vertices_.at(id).session == session;
  });
  vertices_[*item.id] = {session, fits};
  if (fits) {
    item.kind = item_kind::summary;
    with.session = session;
    for (const auto& id : sources) {
      vertices_.at(id).open = false;
    }
    return item;
  }
  with.tags = {"summary"};
  if (!sources.empty()) {
    ++notices["summaries that overlap another, or build on such a note, became notes"];
    return item;
  }
  // It may retell any of these, so forgetting one of them must reach it.
  sources = earlier_messages(session, *with.time);
  if (sources.empty()) {
    with.session = session;
    // Nothing shows what it was made from, and that may have been a tool's result.
    with.trust = trust_level::external;
  }
  ++notices["summaries with no recorded sources became notes"];
  return item;
}

} // namespace memactor::frontend
