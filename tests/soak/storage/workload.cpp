#include "tests/soak/storage/history.hpp"

#include <memactor/migrate.hpp>

#include <sqlite3.h>

namespace {

class workload {
  using fate = history::fate;

public:
  workload(const std::filesystem::path& folder, history& told, std::mt19937_64 random,
           std::atomic<bool>& exposed)
      : folder_(folder), told_(told), random_(random), exposed_(exposed) {
    settings_.store = folder / "store.db";
  }

  void run(activity kind) {
    if (kind == activity::purge) {
      settings_.embed = [](const strings& texts) {
        return std::vector(texts.size(), std::vector{1.0F, 2.0F});
      };
    }
    for (;;) {
      switch (kind) {
      case activity::schema_steps: upgrade(); break;
      case activity::appends: expose([&] { append(); }); break;
      case activity::compaction: compact(); break;
      case activity::purge: purge(); break;
      case activity::migrate: copy_store(); break;
      }
    }
  }

private:
  void expose(const std::function<void()>& step) {
    exposed_ = true;
    step();
    exposed_ = false;
  }

  const runtime& memory() {
    return memory_ ? *memory_ : memory_.emplace(must(runtime::open(settings_)));
  }

  json::value call(std::string_view op, const json::value& fields) {
    return must(frontend::find_operation(op).run(memory(), fields));
  }

  /// The texts of a new transaction. Some are longer than a page.
  strings new_texts(history::bank_number bank, std::size_t count) {
    strings texts;
    for (const auto first = told_.size; texts.size() < count; ++told_.size) {
      told_.entries.at(told_.size) = {fate::sent, bank, first};
      const auto times = bank != history::chat && random_() % 8 == 0 ? 200 : 4;
      texts.push_back(repeated("The order " + marker(told_.size) + " shipped. ", times));
    }
    return texts;
  }

  void advance(fate from, fate to, history::bank_number bank) {
    for (auto& each : told_.used()) {
      each.state = each.state == from && each.bank == bank ? to : each.state;
    }
  }

  /// Two banks write at once, so that they may share a commit.
  void append() {
    std::map<history::bank_number, std::future<result<append_reply>>> replies;
    for (const auto bank : {history::notes, history::scratch}) {
      append_request request{.bank = history::bank_names.at(bank)};
      for (const auto& text : new_texts(bank, 1 + random_() % 3)) {
        request.items.push_back({text});
      }
      replies[bank] = memory().append_async(request);
    }
    for (auto& [bank, reply] : replies) {
      must(reply.get());
      advance(fate::sent, fate::stored, bank);
    }
  }

  void converse() {
    json::array messages;
    for (const auto& text : new_texts(history::chat, 8)) {
      messages.push_back(with(R"({"role":"user","content":$})", text));
    }
    call("add_messages", with(R"({"bank":"chat","session":"s","messages":$})", messages));
    advance(fate::sent, fate::stored, history::chat);
  }

  void compact() {
    converse();
    expose([&] {
      told_.compacted_seq =
          must(memory().compact({.bank = "chat", .budget = 500, .session = "s"})).receipt.seq;
    });
  }

  /// Erases a note that has a copy in another bank, a message that may be under summaries, or a
  /// whole bank.
  void purge() {
    const auto bank = static_cast<history::bank_number>(random_() % 3);
    bank == history::chat ? converse() : append();
    forget_request request{.bank = history::bank_names.at(bank), .all = bank == history::scratch};
    if (request.all) {
      advance(fate::stored, fate::forgetting, bank);
    } else {
      const auto items = call("list", with(R"({"bank":$,"kind":$})", request.bank,
                                           bank == history::chat ? "message" : "note"))
                             .at("items")
                             .as_array();
      const auto& doomed = items.at(random_() % items.size());
      request.ids = {text_of(doomed.at("id"))};
      if (bank == history::notes) {
        must(memory().copy({.bank = request.bank, .ids = *request.ids, .to = "copies"}));
      }
      told_.entries.at(*markers_in(text_of(doomed)).begin()).state = fate::forgetting;
    }
    expose([&] {
      const bool purged = must(memory().forget(request)).state == erasure_state::purged;
      advance(fate::forgetting, purged ? fate::purged : fate::hidden, bank);
    });
  }

  /// Makes a new store, or takes one back to format 1 and opens it.
  void upgrade() {
    if (told_.size > 0) {
      memory();
      memory_.reset();
      sqlite3* db = nullptr;
      sqlite3_open(settings_.store.c_str(), &db);
      if (sqlite3_exec(db,
                       "BEGIN; DROP TABLE tokens; DROP INDEX authorities; ALTER TABLE store DROP "
                       "erased_bytes; PRAGMA user_version = 1; COMMIT",
                       nullptr, nullptr, nullptr) != SQLITE_OK) {
        throw std::runtime_error(sqlite3_errmsg(db));
      }
      sqlite3_close(db);
    }
    expose([&] { memory(); });
    append();
  }

  void copy_store() {
    append();
    // Finishes a forget that an earlier crash cut short, as `migrate` would ask.
    must(memory().doctor({}));
    expose([&] {
      told_.migrated_records = must(migrate(settings_.store, folder_ / "moved.db")).records;
    });
  }

  std::filesystem::path folder_;
  history& told_;
  std::mt19937_64 random_;
  std::atomic<bool>& exposed_;
  config settings_;
  std::optional<runtime> memory_;
};

} // namespace

void work_until_crash(activity kind, const std::filesystem::path& folder, history& told,
                      std::mt19937_64 random, std::atomic<bool>& exposed) {
  workload(folder, told, random, exposed).run(kind);
}
