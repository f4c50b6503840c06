#include "frontends/support.hpp"
#include "frontends/transfer/libraries/openlcm_graph.hpp"
#include "frontends/transfer/libraries/openlcm_message.hpp"

#include <set>

namespace memactor::frontend {
namespace {

namespace json = boost::json;

/// Visits a table that not every version has, in the order of its key.
void each_lcm_row(database_reading& reading, const std::string& table, const std::string& key,
                  const std::string& columns,
                  const std::function<void(const json::object&)>& take) {
  if (reading.database.has_column(table, key)) {
    reading.each_row(table, key, fmt::format("SELECT {} FROM {} ORDER BY {}", columns, table, key),
                     take);
  }
}

void read_conversations(database_reading& reading) {
  openlcm_graph graph;
  std::set<std::string> begun;
  std::set<std::string> system_prompts;
  each_lcm_row(reading, "messages", "store_id", "store_id, session_id, role, timestamp",
               [&](const json::object& row) {
                 const auto id = openlcm_graph::message_id(text_in(row, "store_id"));
                 const auto session = text_in(row, "session_id");
                 const auto role = text_in(row, "role");
                 if ((role == "system" || role == "developer") && !begun.contains(session)) {
                   system_prompts.insert(id);
                 } else {
                   begun.insert(session);
                 }
                 graph.add_message(id, session, time_in(row, "timestamp"),
                                   system_prompts.contains(id));
               });

  // What a rollover carried into a session belongs before that session's turns.
  std::vector<std::pair<std::string, imported_item>> later;
  each_lcm_row(reading, "summary_nodes", "node_id", "*", [&](const json::object& row) {
    if (auto node = graph.add_node(row, reading.notices); node.with.derived_from.empty()) {
      reading.give(std::move(node), std::nullopt);
    } else {
      later.emplace_back(reading.place, std::move(node));
    }
  });
  each_lcm_row(reading, "messages", "store_id", "*", [&](const json::object& row) {
    auto item = openlcm_message(row, reading);
    item.id = openlcm_graph::message_id(text_in(row, "store_id"));
    item.with.metadata["imported_id"] = *item.id;
    item.system_prompt = system_prompts.contains(*item.id);
    reading.give(std::move(item), std::nullopt);
  });
  for (auto& [place, node] : later) {
    reading.place = place;
    reading.give(std::move(node), std::nullopt);
  }
}

std::vector<std::string> words_in(const json::object& row, std::string_view column) {
  const auto listed = parse_json(row.contains(column) ? text_in(row, column) : "[]");
  if (!listed || !listed->is_array()) {
    invalid("'{}' must be a JSON array", column);
  }
  std::vector<std::string> words;
  for (const auto& each : listed->get_array()) {
    words.push_back(each.is_string() ? std::string(each.get_string()) : write_json(each));
  }
  std::erase(words, "");
  return words;
}

void read_facts(database_reading& reading) {
  // A link can only name an earlier item, so the later fact of a pair carries it.
  std::map<std::pair<std::string, std::string>, std::string> ids;
  std::map<std::pair<std::string, std::string>, std::set<std::string>> named_by;
  each_lcm_row(reading, "lcm_facts", "fact_id", "*", [&](const json::object& row) {
    const auto scope = text_in(row, "scope");
    const auto key = text_in(row, "key");
    imported_item item{.id = "fact:" + text_in(row, "fact_id"),
                       .kind = item_kind::fact,
                       .subject = scope,
                       .name = key,
                       .value = json::value(text_in(row, "value"))};
    auto& with = item.with;
    with.source = "openlcm";
    with.time = time_in(row, "updated_at");
    with.tags = words_in(row, "tags");
    with.metadata["imported_id"] = *item.id;
    for (const auto* column : {"category", "source_session_id"}) {
      if (row.contains(column)) {
        with.metadata[column] = row.at(column);
      }
    }
    auto links = named_by[{scope, key}];
    const auto related = words_in(row, "related_keys");
    for (const auto& other : related) {
      if (const auto earlier = ids.find({scope, other}); earlier != ids.end()) {
        links.insert(earlier->second);
      } else {
        named_by[{scope, other}].insert(*item.id);
      }
    }
    if (!related.empty()) {
      with.metadata["related_keys"] = json::array(related.begin(), related.end());
    }
    item.links.assign(links.begin(), links.end());
    ids[{scope, key}] = *item.id;
    reading.give(std::move(item), std::nullopt);
  });
}

} // namespace

void read_openlcm_database(database_reading& reading) {
  read_conversations(reading);
  read_facts(reading);
  reading.leave_out("lcm_embeddings", "embeddings were left out");
  reading.leave_out("lcm_lst_files", "files of the code graph were left out");
}

} // namespace memactor::frontend
