#include "tests/soak/storage/history.hpp"

#include <memactor/migrate.hpp>

namespace {

using fate = history::fate;

void promise(bool kept, const std::string& otherwise) {
  if (!kept) {
    throw std::runtime_error(otherwise);
  }
}

std::string bytes_of_store(const std::string& path) {
  return read_all(path) + read_all(path + "-wal") + read_all(path + "-journal");
}

void check_erased(std::string_view text, const history& told, fate from, std::string_view place) {
  for (const auto number : markers_in(text)) {
    promise(told.entries.at(number).state < from,
            fmt::format("erased text is in {}: {}", place, marker(number)));
  }
}

std::vector<item> items_of(const runtime& memory, const std::string& bank) {
  std::vector<item> all;
  list_request request{.bank = bank, .page = {.limit = 1000}};
  do {
    const auto page = must(memory.list(request));
    all.insert(all.end(), page.items.begin(), page.items.end());
    request.page.cursor = page.cursor;
  } while (request.page.cursor);
  return all;
}

void check_items(const runtime& memory, history& told) {
  std::multiset<std::size_t> present;
  for (const auto* bank : history::bank_names) {
    for (const auto& each : items_of(memory, bank)) {
      if (each.kind != item_kind::summary) {
        present.merge(markers_in(each.content.text()));
      }
    }
  }
  for (std::size_t number = 0; number < told.size; ++number) {
    auto& each = told.entries.at(number);
    const bool is_there = present.contains(number);
    if (each.state == fate::sent) {
      promise(is_there == present.contains(each.transaction), "half a transaction was stored");
      each.state = is_there ? fate::stored : fate::absent;
    } else if (each.state == fate::forgetting) {
      each.state = is_there ? fate::stored : fate::hidden;
    }
    promise(is_there || each.state != fate::stored,
            "an acknowledged write was lost: " + marker(number));
    promise(present.count(number) == (each.state == fate::stored ? 1 : 0),
            "an item is back, or is there twice: " + marker(number));
  }
  promise(must(memory.status({.bank = "chat"})).seq >= told.compacted_seq,
          "an acknowledged write was lost: a summary");
}

std::string many_replies(const runtime& memory) {
  std::string all;
  for (const auto* request :
       {R"({"op":"list","bank":"copies","limit":1000})",
        R"({"op":"list","bank":"chat","kind":"summary","limit":1000})",
        R"({"op":"context","bank":"chat","session":"s","budget":2000})",
        R"({"op":"recall","banks":["notes","scratch","copies"],"query":"order","k":1000})"}) {
    const auto reply = frontend::answer_text(memory, request);
    promise(reply.at("ok") == true, write_json(reply));
    all += write_json(reply);
  }
  return all;
}

void check_store(const std::string& path, history& told) {
  {
    const auto memory = must(runtime::open({.store = path}));
    check_items(memory, told);
    // This finishes the purges, and checks the file and every chain.
    const auto report = must(memory.doctor({}));
    promise(report.healthy, write_json(to_json(report)));
    must(memory.list_tokens({}));
    check_erased(many_replies(memory), told, fate::hidden, "a reply");
  }
  const auto bytes = bytes_of_store(path);
  check_erased(bytes, told, fate::hidden, "the recovered files");
  promise(std::cmp_equal(markers_in(bytes).size(),
                         std::ranges::count(told.used(), fate::stored, &history::entry::state)),
          "the files' text is not that of the live items");
}

} // namespace

void check_promises(const std::filesystem::path& folder, history& told) {
  const std::string store = folder / "store.db";
  const std::string moved = folder / "moved.db";
  check_erased(bytes_of_store(store), told, fate::purged, "the files");
  check_store(store, told);
  if (std::filesystem::exists(moved) || told.migrated_records > 0) {
    promise(must(must(runtime::open({.store = moved})).verify({})).records >= told.migrated_records,
            "an acknowledged write was lost: a migration");
    must(migrate(store, moved));
    check_store(moved, told);
  }
}
