#include "actors/ledger.hpp"
#include "actors/spawn.hpp"

namespace memactor::detail {
namespace {

class ledger_shell;

struct ledger_actor_state {
  std::unique_ptr<ledger_shell> shell;
};
using ledger_self = self_with<ledger_actor, ledger_actor_state>;

/// Turns the ledger's wishes into messages, and the answers into its events.
class ledger_shell final : public ledger::host {
public:
  ledger_shell(ledger_self self, environment& env, supervised<writer_actor> writer,
               const std::string& bank, memory_gauge gauge)
      : self_(self), env_(env), writer_(std::move(writer)), gauge_(std::move(gauge)),
        ledger_(env, bank, *this) {}

  /// Gives the ledger an event, and a turn once the mailbox has been read.
  ledger& event() {
    if (!std::exchange(turn_coming_, true)) {
      self_->send(self_, turn{});
    }
    return ledger_;
  }

  void take_turn() {
    turn_coming_ = false;
    ledger_.advance();
    *gauge_ = ledger_.bytes();
    if (ledger_.finished()) {
      self_->quit();
    }
  }

private:
  void wake(const bank_head& head) override {
    const auto duty = std::make_shared<reply_to<woken_bank>>(
        [ledger = ledger_actor(self_)](result<woken_bank> woken) {
          tell(ledger, wake_report{std::make_shared<result<woken_bank>>(std::move(woken))});
        });
    env_.actors->to_retriever({[&env = env_, head, duty] {
      const auto save = [&](derived_blob blob) {
        env.save_checkpoint(head.bank, std::move(blob), head.seq);
      };
      (*duty)(attempt([&] { return wake_bank(*env.store, head, env.settings, save); }));
    }});
  }

  void start_tiers(woken_bank bank) override {
    tiers_ = spawn_tiers(self_->system(), env_, std::move(bank));
  }

  void stop_tiers() override {
    tiers_ = {};
    assembling_.reset();
  }

  void append(std::shared_ptr<const append_batch> batch, deadline until) override {
    self_->request(writer_.current(), caf::infinite, append_order{std::move(batch), until})
        .then([this](
                  const append_report& report) { event().on_appended(std::move(*report.outcome)); },
              [this](const caf::error& cause) { self_->quit(cause); });
  }

  void publish(publication news) override {
    assembling_ = std::make_shared<bank_view>(bank_view{news.state, {}, {}, {}});
    parts_missing_ = 3;
    const publish_order order{std::make_shared<publication>(std::move(news))};
    ask(tiers_.working, order, &working_part::windows, &bank_view::windows);
    ask(tiers_.session, order, &session_part::histories, &bank_view::histories);
    ask(tiers_.semantic, order, &semantic_part::index, &bank_view::index);
  }

  template <class Tier, class Part, class Value>
  void ask(const Tier& tier, const publish_order& order, Value Part::* from,
           Value bank_view::* to) {
    self_->request(tier, caf::infinite, order)
        .then(
            [this, from, to, view = assembling_](const Part& part) {
              (*view).*to = part.*from;
              if (view == assembling_ && --parts_missing_ == 0) {
                event().on_published(std::move(*view));
              }
            },
            [this](const caf::error& cause) { self_->quit(cause); });
  }

  ledger_self self_;
  environment& env_;
  supervised<writer_actor> writer_;
  memory_gauge gauge_;
  tier_actors tiers_;
  std::shared_ptr<bank_view> assembling_;
  int parts_missing_ = 0;
  bool turn_coming_ = false;
  ledger ledger_;
};

ledger_actor::behavior_type host_ledger(ledger_self self, environment* env,
                                        const supervised<writer_actor>& writer,
                                        const std::string& bank, const memory_gauge& gauge) {
  silence(self);
  self->state.shell = std::make_unique<ledger_shell>(self, *env, writer, bank, gauge);
  auto* shell = self->state.shell.get();
  return {
      [shell](write_ptr& order) { shell->event().on_order(std::move(order)); },
      [shell](view_order_ptr& order) { shell->event().on_order(std::move(order)); },
      [shell](const wake_report& report) { shell->event().on_woken(std::move(*report.outcome)); },
      [shell](turn) { shell->take_turn(); },
      [shell](retire) { shell->event().on_retire(); },
  };
}

} // namespace

ledger_actor spawn_ledger(caf::actor_system& system, environment& env,
                          const supervised<writer_actor>& writer, const std::string& bank,
                          const memory_gauge& gauge) {
  return system.spawn(host_ledger, &env, writer, bank, gauge);
}

} // namespace memactor::detail
