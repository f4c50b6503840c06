#include "frontends/transfer/import.hpp"

#include "frontends/support.hpp"

#include <re2/re2.h>

#include "frontends/transfer/apps/app_reader.hpp"
#include "frontends/transfer/difference.hpp"
#include <atomic>
#include <filesystem>
#include <future>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <utility>

namespace memactor::frontend {
namespace {

// Together these keep a part within `max_json_values`: a value takes two bytes at the least, and a
// request adds some dozens to each item.
constexpr std::uint64_t max_part_bytes = 4U << 20U;
constexpr std::size_t max_part_items = 20'000;

enum class pass : std::uint8_t { check, write };

/// Sends one file's items in parts, and gives each reference to an earlier part its new id.
/// While the runtime works on one part, the next is read.
class part_sender {
public:
  part_sender(const runtime& memory, const item_source& file, std::vector<imported_bank>& banks,
              call_options call, pass mode)
      : memory_(memory), file_(file), banks_(banks), call_(std::move(call)), mode_(mode) {}

  std::size_t pending_bytes() const { return bytes_; }
  std::size_t pending_items() const { return items_.size(); }

  /// Items that are known again need no key, and their parts differ from run to run.
  void drop_key() { call_.key.reset(); }

  void add(file_item next, const std::string& bank) {
    if (banks_.empty() || banks_.back().bank != bank) {
      send();
      await_part();
      banks_.push_back({bank});
    }
    bytes_ += next.bytes;
    places_.push_back(std::move(next.place));
    items_.push_back(std::move(next.fields));
  }

  void send() {
    if (items_.empty()) {
      return;
    }
    await_part();
    sent_part part{.places = std::exchange(places_, {})};
    part.old_ids.reserve(items_.size());
    for (auto& each : items_) {
      renumber(each);
      part.old_ids.push_back(each.id);
    }
    import_items_request request{banks_.back().bank, std::exchange(items_, {}),
                                 mode_ == pass::check, call_};
    if (call_.key) {
      request.call.key = fmt::format("{}/{}", *call_.key, sent_);
    }
    sent_ += request.items.size();
    items_.reserve(request.items.size());
    bytes_ = 0;
    part.reply = std::async(std::launch::async, [this, request = std::move(request)]() mutable {
      return memory_.import_items(std::move(request));
    });
    in_flight_ = std::move(part);
  }

  /// Notes what became of the part in flight, and throws if it was refused.
  void await_part() {
    auto part = std::exchange(in_flight_, {});
    if (!part.reply.valid()) {
      return;
    }
    const auto reply = part.reply.get();
    auto& report = banks_.back();
    if (!reply) {
      const auto code = reply.error().code;
      report.in_doubt =
          mode_ == pass::write && (code == error_code::timeout || code == error_code::unavailable);
      blame(reply.error(), part.places);
    }
    for (std::size_t i = 0; i < part.old_ids.size(); ++i) {
      if (const auto& old_id = part.old_ids[i]) {
        new_ids_[*old_id] = mode_ == pass::check ? not_stored : reply->ids.at(i);
      }
    }
    if (reply->receipt.transaction) {
      report.items += reply->ids.size();
      report.transactions.push_back(*reply->receipt.transaction);
    }
  }

private:
  static inline const std::string not_stored = "\xFF";

  struct sent_part {
    std::vector<std::string> places{};
    std::vector<std::optional<std::string>> old_ids{};
    std::future<result<import_items_reply>> reply{};
  };

  void renumber(imported_item& fields) const {
    const bool has_sources = !fields.with.derived_from.empty();
    for (auto* ids : {&fields.with.derived_from, &fields.links}) {
      for (auto& id : *ids) {
        const auto earlier = new_ids_.find(id);
        id = earlier == new_ids_.end() ? id : earlier->second;
      }
      // While checking, earlier parts have no ids yet.
      std::erase(*ids, not_stored);
    }
    if (fields.kind == item_kind::summary && has_sources && fields.with.derived_from.empty()) {
      // It cannot be checked as a summary without them.
      fields.kind = item_kind::note;
    }
  }

  /// Turns the runtime's `items[3]` into the place that the item came from.
  [[noreturn]] void blame(error cause, const std::vector<std::string>& places) const {
    static const RE2 place(R"(items\[(\d+)\](?:: |\.))");
    std::size_t index = 0;
    if (RE2::PartialMatch(cause.message, place, &index) && index < places.size()) {
      RE2::Replace(&cause.message, place, "");
      file_.refuse_at(places[index], cause);
    }
    throw failure({cause.code, file_.name() + ": " + cause.message});
  }

  const runtime& memory_;
  const item_source& file_;
  std::vector<imported_bank>& banks_;
  call_options call_;
  pass mode_;
  std::vector<imported_item> items_;
  std::vector<std::string> places_;
  std::uint64_t sent_ = 0;
  std::size_t bytes_ = 0;
  std::unordered_map<std::string, std::string> new_ids_;
  sent_part in_flight_;
};

std::string bank_named_after(const std::filesystem::path& path) {
  if (std::filesystem::is_directory(path)) {
    return std::filesystem::canonical(path).filename();
  }
  return path.extension() == ".zst" ? path.stem().stem() : path.stem();
}

class importer {
public:
  importer(const runtime& memory, const import_job& job)
      : memory_(memory), job_(job),
        part_bytes_(std::min(max_part_bytes, memory.settings().limits.request_bytes / 2)) {
    auto options = job.reading;
    options.max_row_bytes = memory.settings().limits.request_bytes;
    std::map<std::string, std::size_t> names;
    for (const auto& path : job.paths) {
      if (path == "-" && !job.bank) {
        invalid("give --bank to import from standard input");
      }
      const auto& file = *files_.emplace_back(open_source(path, options));
      total_bytes_ += file.size();
      reports_.push_back({.file = file.name(), .guessed_encoding = file.guessed_encoding()});
      if (auto& key = calls_.emplace_back(job.call).key) {
        // Without the file's folder, so that a repeat may run from elsewhere.
        const auto name = std::filesystem::path(file.name()).filename().string();
        const auto namesakes = names[name]++;
        *key += '/' + name + (namesakes > 0 ? fmt::format("/{}", namesakes) : "");
      }
    }
  }

  std::vector<imported_file> run() {
    // One part is all or nothing by itself. A row takes two bytes of a file at the least.
    if (files_.size() != 1 || !files_.front()->fits(part_bytes_) ||
        files_.front()->size() > 2 * max_part_items) {
      total_bytes_ *= 2;
      run_pass(pass::check);
    }
    if (!problem_) {
      run_pass(pass::write);
    }
    if (problem_) {
      throw failure({problem_->code, problem_->message + undo()});
    }
    return std::move(reports_);
  }

private:
  void run_pass(pass mode) {
    std::atomic<std::size_t> next = 0;
    std::vector<std::jthread> workers(
        std::min<std::size_t>(files_.size(), std::thread::hardware_concurrency() + 2));
    for (auto& worker : workers) {
      worker = std::jthread([&] {
        for (auto index = next++; index < files_.size() && !stopped_; index = next++) {
          try {
            send_file(index, mode);
          } catch (const failure& refused) {
            stop(refused.problem());
          } catch (const std::exception& unexpected) {
            stop({error_code::internal, unexpected.what()});
          }
        }
      });
    }
    workers.clear();
  }

  void send_file(std::size_t index, pass mode) {
    reports_[index].banks.clear();
    part_sender sender(memory_, *files_[index], reports_[index].banks, calls_[index], mode);
    try {
      read_file(index, sender);
    } catch (...) {
      // The part in flight may have to be undone, and a fault in it comes earlier in the file.
      sender.await_part();
      throw;
    }
    sender.await_part();
  }

  void read_file(std::size_t index, part_sender& sender) {
    auto& report = reports_[index];
    const auto usual_bank = job_.bank ? *job_.bank : bank_named_after(job_.paths[index]);
    const auto send = [&](file_item next) {
      if (sender.pending_bytes() + next.bytes > part_bytes_ ||
          sender.pending_items() == max_part_items) {
        sender.send();
      }
      const auto bank = job_.bank ? usual_bank : next.bank.value_or(usual_bank);
      sender.add(std::move(next), bank);
    };
    difference_filter difference(memory_, usual_bank, job_.call.agent, *files_[index], send);
    std::uint64_t counted = 0;
    bool is_empty = true;
    report.notices = files_[index]->read([&](file_item next, std::uint64_t bytes_read) {
      is_empty = false;
      if (next.identity != known_by::nothing) {
        sender.drop_key();
      }
      difference.add(std::move(next));
      if (bytes_read > counted) {
        const auto done = done_bytes_ += bytes_read - std::exchange(counted, bytes_read);
        if (stopped_ || (job_.progress && !job_.progress(static_cast<double>(done) /
                                                         static_cast<double>(total_bytes_)))) {
          throw failure({error_code::unavailable, "the import was interrupted"});
        }
      }
    });
    difference.finish(report.notices);
    if (is_empty) {
      ++report.notices[fmt::format("it holds nothing to import; {}", supported_imports)];
    }
    sender.send();
    if (report.banks.empty()) {
      report.banks.push_back({usual_bank});
    }
  }

  void stop(const error& cause) {
    const std::scoped_lock lock(mutex_);
    problem_ = problem_.value_or(cause);
    stopped_ = true;
  }

  /// Says what became of the parts already written.
  std::string undo() const {
    std::string left;
    std::string doubts;
    for (const auto& file : reports_) {
      for (const auto& report : file.banks) {
        if (job_.call.key && (report.in_doubt || !report.transactions.empty())) {
          // A repeat would get these parts' receipts again, and not their items.
          return "; run it again with the same key to finish";
        }
        for (const auto& transaction : report.transactions) {
          if (!memory_.rollback({.bank = report.bank,
                                 .transaction = transaction,
                                 .call = {.agent = job_.call.agent}})) {
            left += fmt::format(" {} in '{}'", transaction, report.bank);
          }
        }
        if (report.in_doubt) {
          doubts += fmt::format("; the last part sent to '{}' may have been stored", report.bank);
        }
      }
    }
    const auto outcome = (left.empty() ? "" : "; roll these back by hand:" + left) + doubts;
    return outcome.empty() ? " (nothing was imported)" : outcome;
  }

  const runtime& memory_;
  const import_job& job_;
  std::uint64_t part_bytes_;
  std::vector<std::unique_ptr<item_source>> files_;
  std::vector<call_options> calls_;
  std::vector<imported_file> reports_;
  std::uint64_t total_bytes_ = 0;
  std::atomic<std::uint64_t> done_bytes_ = 0;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;
  std::optional<error> problem_;
};

} // namespace

std::vector<imported_file> import_files(const runtime& memory, const import_job& job) {
  return importer(memory, job).run();
}

} // namespace memactor::frontend
