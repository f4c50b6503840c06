#include "client/log_follower.hpp"
#include "cluster/peers.hpp"
#include "core/base/ascii.hpp"
#include "core/codec/settings.hpp"
#include "core/codec/shape.hpp"
#include "core/ledger/ownership.hpp"
#include "trace/port.hpp"

#include <set>

namespace memactor::detail {
namespace {

constexpr std::chrono::milliseconds survey_interval(500);
constexpr double first_link_seconds = 15;
constexpr int max_nodes_tried = 3;

/// Fans the nodes' events out to this process's subscribers.
class event_fan {
public:
  void take(const trace_port::bus_message& message) {
    const std::scoped_lock lock(mutex_);
    if (const auto* join = std::get_if<trace_join>(&message)) {
      queues_.push_back(join->queue);
    } else if (const auto* leave = std::get_if<trace_leave>(&message)) {
      std::erase(queues_, leave->queue);
      leave->queue->close();
    }
  }

  void deliver(const std::shared_ptr<const trace_event>& event) {
    const std::scoped_lock lock(mutex_);
    for (const auto& queue : queues_) {
      queue->pass_on(event);
    }
  }

  /// A commit comes from the log instead, so its event only says that it is time to look. Text that
  /// is no event counts as a missed one.
  void take_pushed(std::string_view text) {
    const auto event = read_remote_event(text);
    if (event->type == trace_type::missed) {
      count_lost(event->counts.contains("events") ? event->counts.at("events") : 1);
    } else if (!event->seq || std::ranges::count(commit_types, event->type) == 0) {
      deliver(event);
    } else if (const std::scoped_lock lock(mutex_); log_ != nullptr) {
      log_->hurry();
    }
  }

  /// Only those who want more than commits can have lost anything.
  void count_lost(std::uint64_t events) {
    std::uint32_t from_log = 0;
    for (const auto type : commit_types) {
      from_log |= bit_of(type);
    }
    const std::scoped_lock lock(mutex_);
    for (const auto& queue : queues_) {
      if ((queue->types() & ~from_log) != 0) {
        queue->count_missed(events);
      }
    }
  }

  void hurry_on_commits(log_follower* log) {
    const std::scoped_lock lock(mutex_);
    log_ = log;
  }

private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<trace_queue>> queues_;
  log_follower* log_ = nullptr;
};

class cluster_client final : public backend {
public:
  static runtime start(config settings) {
    return handle(std::make_shared<cluster_client>(std::move(settings)));
  }

  explicit cluster_client(config settings)
      : backend(settings.limits), settings_(std::move(settings)),
        seeds_(split_list(std::string_view(settings_.store).substr(cluster_scheme.size()), ',')),
        options_(settings_.cluster, settings_.log),
        peers_(std::in_place, options_,
               [fan = fan_](const std::string& text) { fan->take_pushed(text); }) {
    peers_->keep(seeds_);
    const auto problem = peers_->settle(after_seconds(first_link_seconds));
    if (peers_->open_links().empty()) {
      throw failure(problem.value_or(
          error{error_code::invalid_argument, "a cluster's URL is cluster://HOST:PORT,..."}));
    }
    // A seed may be another name for a node, whose new link holds only once the seed's has ended.
    for (int round = 0; round < 3; ++round) {
      survey(round == 0 ? fresh_listing : "");
      peers_->settle(after_seconds(1));
    }
    events_->connect([fan = fan_](const trace_port::bus_message& message) { fan->take(message); });
    surveyor_ = std::thread([this, stopped = stop_.get_future()] {
      while (stopped.wait_for(survey_interval) != std::future_status::ready) {
        survey();
        if (following_) {
          follow_all();
        }
      }
    });
  }
  ~cluster_client() override { close(); }

  const config& settings() const override { return settings_; }

  subscription subscribe(trace_callback callback, trace_filter filter) override {
    auto subscribed = events_->subscribe(std::move(callback), std::move(filter));
    if (const auto allowed = gate()->admit_background()) {
      std::call_once(log_started_, [this] {
        log_.emplace(*this, [fan = fan_](const trace_event& event) {
          fan->deliver(std::make_shared<trace_event>(event));
        });
        fan_->hurry_on_commits(&*log_);
      });
      follow_all();
    }
    following_ = true;
    return subscribed;
  }

  std::optional<error> reload() override {
    return options_.tls ? options_.tls->reload() : std::nullopt;
  }

  void close() override {
    std::call_once(closed_, [this] {
      gate()->close();
      fan_->hurry_on_commits(nullptr);
      log_.reset();
      stop_.set_value();
      surveyor_.join();
      peers_.reset();
    });
    stop_completions();
  }

private:
  void serve(operation_call call, admitted pass, answer done) override {
    try_node(call, pass, done, max_nodes_tried);
  }

  /// Empty if it cannot be told.
  std::string owner_of(const std::string& bank, const std::string& salt) {
    const auto lookup = sha256({salt, bank});
    const std::scoped_lock lock(nodes_mutex_);
    const auto owner = std::ranges::max_element(
        nodes_, {}, [&](const std::string& address) { return ownership_rank(lookup, address); });
    return salt.empty() || owner == nodes_.end() ? "" : *owner;
  }

  std::vector<peer_set::link_ptr> answering_links() {
    auto links = peers_->open_links();
    if (!std::ranges::all_of(links, &peer_link::is_silent)) {
      std::erase_if(links, std::mem_fn(&peer_link::is_silent));
    }
    return links;
  }

  /// First the bank's owner. Any other node forwards the call if it can, or else serves it.
  void try_node(const operation_call& call, const admitted& pass, const answer& done, int tries) {
    const auto links = answering_links();
    if (links.empty() || tries == 0) {
      done(error{error_code::unavailable, "no node of the cluster answers"}, pass.allowed);
      return;
    }
    const bool seeks_owner = call.bank && tries == max_nodes_tried;
    const auto& salt = (*std::ranges::max_element(links, {}, &peer_link::salt))->salt();
    const auto owner = seeks_owner ? peers_->find(owner_of(*call.bank, salt)) : nullptr;
    const auto link = owner ? owner : links[turn_++ % links.size()];
    link->forward(call, pass.until, [=, this](std::optional<result<untyped>> outcome) {
      outcome ? done(*std::move(outcome), pass.allowed) : try_node(call, pass, done, tries - 1);
    });
  }

  /// The seeds are dialled only while no node answers, since they may be other names for the nodes.
  void survey(std::string_view listing = "") {
    for (const auto& link : answering_links()) {
      if (const auto listed = link->ask(list_nodes_op, listing);
          listed && !trimmed(*listed).empty()) {
        auto addresses = split_list(*listed, '\n');
        peers_->keep(addresses);
        const std::scoped_lock lock(nodes_mutex_);
        nodes_ = std::move(addresses);
        return;
      }
    }
    peers_->keep(seeds_);
  }

  void follow_all() {
    const std::scoped_lock lock(following_mutex_);
    auto changed = std::erase_if(followed_, [](const std::weak_ptr<peer_link>& each) {
      const auto link = each.lock();
      return !link || !link->open();
    });

    for (const auto& link : peers_->open_links()) {
      if (!followed_.contains(link) && !link->is_silent() &&
          link->ask(dialling_system::subscribe_op)) {
        followed_.insert(link);
        ++changed;
      }
    }
    // A node that left or came may have had events that did not reach this process.
    if (changed > 0 && following_) {
      fan_->count_lost(1);
    }
  }

  const config settings_;
  const std::vector<std::string> seeds_;
  const tunnel_options options_;
  std::mutex nodes_mutex_;
  /// The addresses of the nodes that take banks.
  std::vector<std::string> nodes_;
  const std::shared_ptr<event_fan> fan_ = std::make_shared<event_fan>();
  const std::shared_ptr<trace_port> events_ = std::make_shared<trace_port>();
  std::optional<peer_set> peers_;
  std::atomic<std::size_t> turn_ = 0;
  std::atomic<bool> following_ = false;
  std::mutex following_mutex_;
  std::set<std::weak_ptr<peer_link>, std::owner_less<>> followed_;
  std::once_flag log_started_;
  std::optional<log_follower> log_;
  std::once_flag closed_;
  std::promise<void> stop_;
  std::thread surveyor_;
};

} // namespace

runtime start_cluster_client(config settings) {
  check_client_settings(settings);
  return cluster_client::start(std::move(settings));
}

} // namespace memactor::detail
