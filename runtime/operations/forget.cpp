// Finding what must be erased, and erasing it.

#include "core/write/undo.hpp"

#include "core/base/json.hpp"
#include "runtime/operations/operation.hpp"

#include "core/base/text.hpp"
#include "core/write/secrets.hpp"
#include "runtime/operations/bank_choice.hpp"
#include "runtime/operations/reads.hpp"

#include "core/read/reply_limits.hpp"
#include <set>

namespace memactor::detail {
namespace {

/// What still keeps a forget's bytes from being gone.
std::vector<std::string> obstacles(const log_store& store, const purge_backlog& backlog,
                                   std::span<const record_address> erasures) {
  std::vector<std::string> waiting_for;
  if (std::ranges::find_first_of(backlog.erasures, erasures) != backlog.erasures.end()) {
    waiting_for.emplace_back(backlog.copies.empty()
                                 ? "the write-ahead log, which a reader or writer is holding"
                                 : "copies in other banks");
  }
  if (const auto residue = store.residue()) {
    waiting_for.push_back(*residue);
  }
  return waiting_for;
}

erasure_state state_given(const std::vector<std::string>& waiting_for) {
  return waiting_for.empty() ? erasure_state::purged : erasure_state::hidden;
}

/// One call of `forget`. It plans every bank before it writes to any, so that a refusal erases
/// nothing.
class forget_call {
public:
  forget_call(call_context& context, forget_request request)
      : context_(context), request_(std::move(request)) {}

  task<forget_reply> run() {
    co_await plan_chosen_banks();
    co_await follow_copies();
    if (request_.dry_run) {
      for (const auto& each : planned_) {
        add_to_reply(each.bank.name, each.ids(), head_receipt(*each.bank.view->state));
      }
    } else {
      co_await erase();
    }
    if (reply_.erased.empty()) {
      reply_.warnings.emplace_back("nothing matched, so nothing was erased");
    }
    cut_reply();
    co_return std::move(reply_);
  }

private:
  struct planned_bank {
    bank_snapshot bank;
    forget_plan plan;

    std::vector<std::string> ids() const {
      return cleared_ids(*bank.view->state, bank.rights, plan.erased);
    }
  };

  bool has_one_bank() const { return !request_.bank.empty(); }

  task<nothing> plan_chosen_banks() {
    bank_choice choice{has_one_bank() ? std::optional(request_.bank) : std::nullopt, request_.banks,
                       request_.bank_prefix};
    const auto chosen = co_await choose_banks(context_, std::move(choice));
    std::size_t ids_placed = 0;
    for (const auto& each : chosen) {
      auto bank = co_await view_to_erase(each.name);
      if (!bank) {
        continue;
      }
      auto part = part_for(*bank);
      ids_placed += part.ids ? part.ids->size() : 0;
      if (part.ids && part.ids->empty()) {
        continue;
      }
      co_await plan(*std::move(bank), std::move(part));
    }
    if (request_.ids && ids_placed != request_.ids->size()) {
      fail(error_code::not_found, "one of {} is in none of these banks", field_name{"ids"});
    }
    co_return nothing{};
  }

  /// Among several banks, it passes over one that does not exist, so that a repeat is no error.
  task<std::optional<bank_snapshot>> view_to_erase(const std::string& name) {
    if (request_.bank_prefix) {
      auto allowed = co_await view_if_allowed(context_, name);
      if (allowed && allowed->rights.terms.role < agent_role::admin) {
        reply_.warnings.push_back(fmt::format(
            "bank {} was passed over, since this needs the role admin there", quoted(name)));
        allowed.reset();
      }
      co_return allowed && allowed->view->state->head() > 0 ? allowed : std::nullopt;
    }
    auto bank = co_await context_.view(name);
    if (!has_one_bank() && bank.view->state->head() == 0) {
      reply_.warnings.push_back(fmt::format("there is no bank {}", quoted(name)));
      co_return std::nullopt;
    }
    co_return bank;
  }

  forget_request part_for(const bank_snapshot& bank) const {
    auto part = request_;
    part.bank = bank.name;
    if (part.ids && !has_one_bank()) {
      std::erase_if(*part.ids, [&](const std::string& id) {
        return parse_item_id(id).bank != bank.view->state->id;
      });
    }
    return part;
  }

  task<nothing> plan(bank_snapshot bank, forget_request part) {
    std::vector<bank_snapshot> views;
    views.push_back(std::move(bank));
    const forget_query search{std::move(part)};
    auto found = co_await context_.retrieve_whole(search, views);
    // With one bank, even a forget of nothing is put on record.
    if (has_one_bank() || !found.erased.empty()) {
      planned_.push_back({std::move(views.front()), std::move(found)});
    }
    co_return nothing{};
  }

  /// The runtime erases copies with the owner's rights, so it follows them with those too. The
  /// reply names what the caller may see.
  task<nothing> follow_copies() {
    const auto owner = messenger::background(context_.shared(), nullptr, "forget");
    std::set<record_address> reached;
    std::map<bank_id, std::vector<std::string>> due;
    const auto take_copies = [&](const forget_plan& found) {
      for (const auto& copy : found.copies) {
        if (!reached.contains(copy)) {
          due[copy.bank].push_back(item_id(copy.bank, copy.seq));
        }
      }
    };
    for (const auto& each : planned_) {
      for (const auto seq : each.plan.erased) {
        reached.insert({each.plan.order.matched_in, seq});
      }
    }
    for (const auto& each : planned_) {
      take_copies(each.plan);
    }
    while (!due.empty()) {
      auto next = due.extract(due.begin());
      auto found = co_await outcome_of(plan_copies(owner, next.key(), std::move(next.mapped())));
      if (!found) {
        // The forget does not depend on that bank. Its copies are erased once it can be reached.
        reply_.warnings.emplace_back(
            "a bank that holds copies could not be read, so 'other_banks' lacks them");
        continue;
      }
      std::erase_if(found->erased,
                    [&](seq_t seq) { return !reached.insert({next.key(), seq}).second; });
      take_copies(*found);
      co_await name_other_bank(*found);
    }
    co_return nothing{};
  }

  static task<forget_plan> plan_copies(const messenger& owner, bank_id bank,
                                       std::vector<std::string> ids) {
    const bank_name_query lookup{bank};
    const auto name = co_await owner.retrieve(lookup);
    const auto snapshot = co_await owner.view(name);
    forget_query search;
    search.request = {.bank = name, .ids = std::move(ids)};
    co_return co_await owner.retrieve(std::move(search), snapshot);
  }

  task<nothing> name_other_bank(const forget_plan& found) {
    const auto& name = found.order.request.bank;
    const auto bank = co_await view_if_allowed(context_, name);
    if (!bank || bank->view->state->id != found.order.matched_in) {
      co_return nothing{};
    }
    for (auto& id : cleared_ids(*bank->view->state, bank->rights, found.erased)) {
      auto listed = std::ranges::find(reply_.other_banks, name, &bank_erasure::bank);
      if (listed == reply_.other_banks.end()) {
        listed = reply_.other_banks.insert(listed, {name, {}});
      }
      listed->erased.push_back(std::move(id));
    }
    co_return nothing{};
  }

  task<nothing> erase() {
    std::vector<record_address> erasures;
    std::optional<error> problem;
    for (auto& each : planned_) {
      auto done = co_await outcome_of(context_.write(each.bank.name, std::move(each.plan.order)));
      if (done && done->outdated) {
        done =
            error{error_code::conflict, "the bank was erased and made again meanwhile; try again"};
      }
      if (!done) {
        problem = done.error();
        break;
      }
      erasures.push_back({done->state->id, done->first});
      add_to_reply(each.bank.name, ids_erased(*done, each), receipt_of(*done));
    }
    if (problem && !erasures.empty()) {
      problem->message += fmt::format("; {} of {} banks were done before that, so send it again",
                                      erasures.size(), planned_.size());
    }
    if (!problem || !erasures.empty()) {
      co_await purge(erasures);
    }
    if (problem) {
      throw failure(*problem);
    }
    co_return nothing{};
  }

  /// The sweeper may have got to a copy first, once its original in an earlier bank was erased.
  std::vector<std::string> ids_erased(const commit& done, const planned_bank& planned) const {
    auto seqs = erased_by(*done.state, done.first);
    if (!done.repeated && &planned != &planned_.front()) {
      std::ranges::copy_if(planned.plan.erased, std::back_inserter(seqs), [&](seq_t seq) {
        return seq <= done.state->head() && done.state->at(seq).blank;
      });
      sort_unique(seqs);
    }
    return cleared_ids(*done.state, done.rights, seqs);
  }

  task<nothing> purge(const std::vector<record_address>& erasures) {
    const auto backlog = co_await outcome_of(context_.ask(purge_request()));
    if (backlog) {
      // Where nothing was left to erase, an earlier try may still be waiting.
      reply_.waiting_for = obstacles(*context_.shared().store, *backlog,
                                     erasures.empty() ? backlog->erasures : erasures);
    } else {
      reply_.waiting_for.push_back(backlog.error().message);
    }
    reply_.state = state_given(reply_.waiting_for);
    co_return nothing{};
  }

  void add_to_reply(const std::string& bank, const std::vector<std::string>& ids,
                    const write_receipt& receipt) {
    reply_.erased.insert(reply_.erased.end(), ids.begin(), ids.end());
    reply_.receipt = receipt;
    if (!has_one_bank()) {
      reply_.by_bank.push_back({bank, ids, receipt.transaction});
    }
  }

  void cut_reply() {
    const auto count = reply_.erased.size();
    id_meter meter(context_.settings());
    meter.cut(reply_.erased);
    for (auto* banks : {&reply_.other_banks, &reply_.by_bank}) {
      for (auto& each : *banks) {
        meter.cut(each.erased);
      }
    }
    reply_.truncated = meter.truncated();
    if (reply_.truncated) {
      reply_.warnings.push_back(fmt::format(
          "{} records matched; the lists of ids were cut at 'limits.reply_bytes'", count));
    }
  }

  call_context& context_;
  forget_request request_;
  std::vector<planned_bank> planned_;
  forget_reply reply_;
};

} // namespace

task<forget_reply> perform(call_context& context, forget_request request) {
  check_selector(request);
  if (request.reason) {
    screen_text(*request.reason, context.settings());
  }
  forget_call call(context, std::move(request));
  co_return co_await call.run();
}

FIELDS(bank_erasure, NEED(bank), NEED(erased, "The ids of what is erased there"),
       RARE(transaction, "The forget's transaction in that bank"))
FIELDS(forget_reply, NEED(erased, "The ids of what was erased"),
       MAY(state, "Whether the bytes are gone yet. A dry run has none"),
       MAY(waiting_for, "What is left to do before the forget is purged"),
       MAY(other_banks, "The copies that go too, in the banks that the caller may read"),
       RARE(by_bank, "With banks or bank_prefix: each bank in which something matched"),
       RARE(warnings, "That nothing matched, or that a bank was passed over"), RARE(truncated),
       FLAT(receipt))
OPERATION(forget, "Erase items for good, with all that was derived from them", admin, with_key,
          RARE(bank), RARE(banks, "In place of bank: several banks"), RARE(bank_prefix),
          RARE(ids, "Erase these items or audit events"),
          RARE(session, "Erase this session's items"),
          RARE(source, "Erase the items with exactly this source"),
          RARE(subject, "Erase every version of this subject's facts"),
          RARE(matching,
               "Erase the items that pass these filters and hold this pattern, hidden ones too"),
          MAY(all, "Erase the whole bank, and its name"),
          MAY(keep_copies, "With all: leave what was copied out of the bank"), RARE(reason),
          MAY(dry_run), FLAT(call))

task<forget_status_reply> perform(call_context& context, forget_status_request request) {
  const auto snapshot = co_await context.view(request.bank);
  erasure_query search{request};
  const auto erasure = co_await context.retrieve(std::move(search), snapshot);
  const auto backlog = co_await context.ask(purge_request());

  const auto& head = erasure->head;
  const auto clearance = snapshot.rights.terms.clearance;
  forget_status_reply reply;
  const auto asked = parse_transaction_id(request.transaction);
  reply.waiting_for = obstacles(*context.shared().store, backlog, std::span(&asked, 1));
  reply.state = state_given(reply.waiting_for);
  reply.time = head.committed_at;
  if (clearance == sensitivity_level::restricted) {
    reply.count = head.type == record_type::erase_bank ? head.seq - 1 : head.refs.size();
  }
  if (erasure->body && !erasure->body->author.empty()) {
    reply.author = erasure->body->author;
  }
  if (erasure->body && !erasure->body->detail.empty() && head.sensitivity <= clearance) {
    reply.reason = std::string(stored_json(erasure->body->detail).as_string());
  }
  co_return reply;
}

FIELDS(forget_status_reply, NEED(state, "Whether the bytes are gone yet"),
       MAY(waiting_for, "What is left to do before the forget is purged"),
       MAY(author, "The agent that wrote it; null for the store's owner"),
       NEED(time, "When the forget was made"),
       MAY(count, "How many records it erased. Only for callers with restricted clearance"),
       MAY(reason))
OPERATION(forget_status, "Tell whether a forget's bytes are gone", read, always, NEED(bank),
          NEED(transaction, "The transaction in the forget's receipt"), FLAT(call))

task<secrets_reply> perform(call_context& context, secrets_request request) {
  return read_bank(context, secrets_query{std::move(request)});
}

FIELDS(secret_finding, NEED(id, "The id of the item or event that holds it"),
       NEED(type, "The kind of credential, such as github_token"))
FIELDS(secrets_reply, NEED(findings, "What was found, oldest first"), MAY(cursor))
OPERATION(secrets, "Find the credentials that a bank holds", admin, always, NEED(bank), FLAT(page),
          FLAT(call))

} // namespace memactor::detail
