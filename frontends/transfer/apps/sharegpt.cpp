// ShareGPT: a list of conversations, whose turns have `from` and `value`.
#include "frontends/short_hash.hpp"
#include "frontends/support.hpp"
#include "frontends/transfer/apps/app_reader.hpp"

namespace memactor::frontend {

namespace {

class sharegpt_rows final : public app_reader {
public:
  using app_reader::app_reader;

  void read(const boost::json::value& row) override {
    const auto& turns = list_in(row, "conversations");
    if (turns.empty()) {
      notice("conversations without messages were left out");
      return;
    }
    // Its ids are often plain numbers, which other files have too, or are missing.
    const auto id = first_text_in(row, {"id"});
    const auto second = id.empty() && turns.size() > 1 ? write_json(turns[1]) : "";
    const auto session =
        "sharegpt-" + short_hash(write_json(turns.front()) + second) + (id.empty() ? "" : ':' + id);
    if (const auto system = text_in(row, "system"); !system.empty()) {
      add_text({session, "", nullptr, {}}, "system", system);
    }
    for (const auto& turn : turns) {
      add_text({session, "", member(turn, "timestamp"), {}}, first_text_in(turn, {"from", "role"}),
               first_text_in(turn, {"value", "content", "text"}));
    }
  }
};

} // namespace

std::unique_ptr<app_reader> sharegpt_reader(app_file file) {
  return std::make_unique<sharegpt_rows>("sharegpt", std::move(file));
}

} // namespace memactor::frontend
