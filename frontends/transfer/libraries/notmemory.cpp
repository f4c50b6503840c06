#include "frontends/support.hpp"
#include "frontends/transfer/libraries/reading.hpp"

namespace memactor::frontend {
namespace {

namespace json = boost::json;

trust_level trust_for(const std::string& level) {
  static const std::map<std::string, trust_level> ours{{"deprecated", trust_level::external},
                                                       {"hypothesis", trust_level::external},
                                                       {"active", trust_level::inferred},
                                                       {"validated", trust_level::verified}};
  const auto found = ours.find(level);
  if (found == ours.end()) {
    invalid("'trust_level' must be hypothesis, active, validated or deprecated, not '{}'", level);
  }
  return found->second;
}

imported_item entry_from(const json::object& row, notice_counts& notices) {
  imported_item item;
  auto& with = item.with;
  // Python writes NaN and Infinity, which JSON lacks.
  const auto content = text_in(row, "content");
  if (const auto parsed = parse_json(content); parsed && parsed->is_object()) {
    item.content = parsed->get_object();
  } else {
    item.content = content;
    ++notices["entries that are not valid JSON objects became text"];
  }
  if (auto source = text_in(row, "source"); !source.empty()) {
    with.source = std::move(source);
  }
  with.tags = {text_in(row, "trust_level")};
  with.trust = trust_for(with.tags.front());
  with.time = time_in(row, "timestamp");
  with.metadata = {{"imported_id", text_in(row, "id")},
                   {"imported_bank", text_in(row, "bank_id")},
                   {"imported_transaction", text_in(row, "transaction_id")}};
  if (row.contains("context")) {
    with.metadata["context"] = row.at("context");
  }
  const auto confidence = number_in(row, "confidence");
  with.confidence = std::clamp(confidence, 0.0, 1.0);
  if (with.confidence != confidence) {
    with.metadata["imported_confidence"] = fmt::format("{}", confidence);
    ++notices["confidences were brought within 0 to 1"];
  }
  return item;
}

} // namespace

void read_notmemory_database(database_reading& reading) {
  reading.each_row("memory_entries", "id", "SELECT * FROM memory_entries ORDER BY bank_id, rowid",
                   [&](const json::object& row) {
                     // These were forgotten or rolled back, though their text is still there.
                     if (number_in(row, "is_tombstoned") != 0) {
                       ++reading.notices["tombstoned entries were left out"];
                     } else {
                       reading.give(entry_from(row, reading.notices), text_in(row, "bank_id"));
                     }
                   });
  reading.leave_out("cycle_events", "cycle events were left out");
}

} // namespace memactor::frontend
