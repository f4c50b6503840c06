#include "frontends/transfer/libraries/pyagent.hpp"

#include "frontends/support.hpp"
#include "frontends/transfer/libraries/reading.hpp"
#include "frontends/transfer/normalise.hpp"

namespace memactor::frontend {
namespace {

namespace json = boost::json;

const json::key_value_pair* member_for(const json::object& row, std::string_view field) {
  const auto* found = std::ranges::find_if(
      row, [&](const auto& member) { return field_for(member.key()) == field; });
  return found != row.end() ? found : nullptr;
}

const json::array* snapshot_items(const json::object& row) {
  const auto* items = member_for(row, "items");
  return items != nullptr && member_for(row, "total_tokens") != nullptr ? items->value().if_array()
                                                                        : nullptr;
}

} // namespace

bool is_pyagent_row(const json::object& row) {
  // Every row of every JSON file passes here, and most have no name that is long enough.
  const auto may_be = [](const auto& member) { return member.key().size() >= 12; };
  return std::ranges::any_of(row, may_be) && !row.contains("role") &&
         (member_for(row, "token_estimate") != nullptr || snapshot_items(row) != nullptr);
}

std::vector<imported_item> pyagent_reader::read(const json::object& row,
                                                const std::optional<std::string>& session,
                                                const std::string& usual_session) {
  std::vector<imported_item> items;
  const auto* snapshot = snapshot_items(row);
  if (snapshot == nullptr) {
    add(row, session.value_or(usual_session), items);
    return items;
  }
  for (std::size_t index = 0; index < snapshot->size(); ++index) {
    try {
      add((*snapshot)[index], session, items);
    } catch (const failure& refused) {
      invalid("items[{}]: {}", index, refused.what());
    }
  }
  return items;
}

void pyagent_reader::add(const json::value& given, const std::optional<std::string>& session,
                         std::vector<imported_item>& items) {
  if (!given.is_object()) {
    invalid("an item must be a JSON object");
  }
  auto fields = given.get_object();
  if (const auto* estimate = member_for(fields, "token_estimate")) {
    fields.erase(estimate);
  }
  auto item = normalise_row(std::move(fields), row_syntax::json, order_);
  auto& with = item.with;
  if (with.expires_at && *with.expires_at <= system_now()) {
    ++notices_["expired items were left out"];
    return;
  }
  with.session = with.session ? with.session : session;
  // Its compressors and its redactor drop the item that the new one was made from.
  std::erase_if(with.derived_from, [&](const std::string& parent) {
    if (known_ids_.contains(parent)) {
      return false;
    }
    with.metadata["imported_derived_from"] = parent;
    ++notices_["items lost their link to a source that is not among the earlier items"];
    return true;
  });
  if (item.id) {
    known_ids_.insert(*item.id);
    with.metadata["imported_id"] = *item.id;
  }
  items.push_back(std::move(item));
}

void read_pyagent_database(database_reading& reading) {
  // Saving a session moves its rows to the end. Sorting by the latest time so far keeps each
  // session's order, and puts a source in one session before what another derived from it.
  const auto* query = R"(
      SELECT session_id, item_id, data FROM context_items
      ORDER BY max(CASE WHEN json_valid(data) THEN json_extract(data, '$.timestamp') END)
               OVER (PARTITION BY session_id ORDER BY rowid), rowid)";
  pyagent_reader items(reading.notices, [] { return date_order::unknown; });
  reading.each_row("context_items", "item_id", query, [&](const json::object& row) {
    const auto data = unwrap(parse_json(text_in(row, "data")));
    if (!data.is_object()) {
      invalid("'data' must be a JSON object");
    }
    for (auto& item : items.read(data.get_object(), std::nullopt, text_in(row, "session_id"))) {
      reading.give(std::move(item), std::nullopt);
    }
  });
}

} // namespace memactor::frontend
