#include "frontends/transfer/export.hpp"

#include "frontends/support.hpp"

#include <unordered_set>
#include <utility>

namespace memactor::frontend {

void export_items(const runtime& memory, list_request request,
                  const std::function<void(std::string_view)>& write, export_format format) {
  const auto status =
      unwrap(memory.status({.bank = request.bank, .call = {.agent = request.call.agent}}));
  if (status.seq == 0) {
    throw failure({error_code::not_found, fmt::format("there is no bank '{}'", request.bank)});
  }
  auto& filter = request.filter;
  filter.at = filter.at.value_or(status.seq);
  filter.include_superseded = true;
  filter.max_sensitivity = filter.max_sensitivity.value_or(sensitivity_level::restricted);
  request.page = {.limit = 1000};
  // Without the erased or expired value that replaced it, an old value would come back as current.
  const auto would_revive = [&](const item& each) {
    const auto& clock = memory.settings().clock;
    return each.superseded.value_or(false) && each.valid_from <= (clock ? clock() : system_now()) &&
           unwrap(memory.facts({.bank = request.bank,
                                .subject = each.subject,
                                .name = each.name,
                                .filter = filter,
                                .call = {.agent = request.call.agent}}))
               .facts.empty();
  };
  // A reference to something that the export leaves out could never be imported.
  const auto left_out = [&](const std::string& id) {
    const auto found = memory.get(
        {.bank = request.bank, .id = id, .filter = filter, .call = {.agent = request.call.agent}});
    if (!found && found.error().code != error_code::not_found) {
      throw failure(found.error());
    }
    return !found || found->item.redaction_text || would_revive(found->item);
  };
  bool first = true;
  const auto write_item = [&](const boost::json::value& each) {
    const auto* before = std::exchange(first, false) ? "[\n  " : ",\n  ";
    write(format == export_format::json ? before + write_indented_json(each, 1)
                                        : write_json(each) + '\n');
  };
  // Each page is read while the one before is written.
  auto ahead = memory.list_async(request);
  do {
    auto page = unwrap(ahead.get());
    request.page.cursor = page.cursor;
    if (page.cursor) {
      ahead = memory.list_async(request);
    }
    std::unordered_set<std::string> on_page;
    for (auto& each : page.items) {
      if (!each.redaction_text && !would_revive(each)) {
        for (auto* ids : {&each.derived_from, &each.links}) {
          std::erase_if(
              *ids, [&](const std::string& id) { return !on_page.contains(id) && left_out(id); });
        }
        on_page.insert(each.id);
        write_item(to_json(each));
      }
    }
  } while (request.page.cursor);
  if (format == export_format::json) {
    write(first ? "[]\n" : "\n]\n");
  }
}

} // namespace memactor::frontend
