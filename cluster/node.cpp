#include "cluster/link_port.hpp"
#include "cluster/membership.hpp"
#include "cluster/peers.hpp"
#include "core/codec/shape.hpp"
#include "core/ledger/ids.hpp"
#include "runtime/cluster_member.hpp"

#include <fmt/format.h>

#include <shared_mutex>

namespace memactor::detail {
namespace {

constexpr double first_dial_seconds = 1;
/// Also covers a client's survey.
constexpr double drain_margin_seconds = 0.6;

std::string advertised(const cluster_config& settings, const link_port& port) {
  const auto own =
      settings.advertise ? unwrap(net::address::parse(*settings.advertise)) : port.bound();
  if (own.host == "0.0.0.0" || own.host == "::") {
    invalid("other nodes cannot reach {}; give this node's own address in 'cluster.advertise'",
            own.text());
  }
  return own.text();
}

std::string refusal_text(const error& cause) {
  return write_json(boost::json::object{{"error", to_json(cause)}});
}

class cluster_node final : public cluster_member {
public:
  cluster_node(backend& local, log_store& store);

  bank_ownership& ownership() override { return *members_; }
  void open() override;
  void drain() override;
  void describe(load_reply& load) const override;
  health_check check_links() const override;
  std::optional<error> reload_certificates() override {
    return options_.tls ? options_.tls->reload(own_host_) : std::nullopt;
  }
  bool owned_elsewhere(std::string_view bank) const override;
  void forward(const operation_call& call, deadline until,
               std::function<void(std::optional<result<untyped>>)> done) override;

private:
  void take_call(const std::string& op, const std::string& request, std::stop_token stop,
                 const std::function<void(std::string)>& reply);

  std::vector<std::string> link_problems() const;

  backend& local_;
  const tunnel_options options_;
  const std::string salt_;
  std::string own_host_;
  /// Guards `takes_calls_`, and is shared while a call is being taken.
  std::shared_mutex taking_;
  bool takes_calls_ = false;
  std::unique_ptr<peer_set> peers_;
  std::unique_ptr<link_port> port_;
  std::unique_ptr<membership> members_;
};

cluster_node::cluster_node(backend& local, log_store& store)
    : local_(local), options_(local.settings().cluster, local.settings().log), salt_(store.salt()) {
  const auto& settings = local.settings().cluster;
  if (store.registry() == nullptr) {
    invalid("'cluster.listen' needs a postgresql:// store");
  }
  const auto& options = options_;
  port_ =
      std::make_unique<link_port>(unwrap(net::address::parse(settings.listen.value())), options);
  if (!port_->on_loopback() && !options.tls) {
    invalid("a node listens off loopback only with mutual TLS; make a folder with 'memactor "
            "certificates', and name it in 'cluster.certificates'");
  }
  const node_row self{.id = new_bank_id(),
                      .address = advertised(settings, *port_),
                      .protocol = link_protocol,
                      .started_at = system_now()};
  own_host_ = unwrap(net::address::parse(self.address)).host;
  if (options.tls && !options.tls->covers(own_host_)) {
    invalid(
        "the certificate in '{}' is not for {}; run 'memactor certificates' again with that host",
        *settings.certificates, own_host_);
  }
  peers_ = std::make_unique<peer_set>(options);
  port_->open({.call = std::bind_front(&cluster_node::take_call, this),
               .subscribe = [this](trace_callback callback) {
                 return local_.subscribe(std::move(callback), {.capacity = 65'536});
               }});
  members_ = std::make_unique<membership>(
      *store.registry(), self, settings.lease_seconds, options.log,
      [this](const std::vector<std::string>& others) { peers_->keep(others); });
  peers_->settle(after_seconds(first_dial_seconds));
}

void cluster_node::open() {
  const std::unique_lock lock(taking_);
  takes_calls_ = true;
}

void cluster_node::drain() {
  members_->drain();
  // Calls keep coming until the others have looked again, and must not be cut off.
  if (port_->has_peers()) {
    std::this_thread::sleep_for(
        std::chrono::duration<double>(members_->pause_seconds() + drain_margin_seconds));
  }
  const std::unique_lock lock(taking_);
  takes_calls_ = false;
}

std::vector<std::string> cluster_node::link_problems() const {
  std::vector<std::string> problems;
  const auto failures = peers_->failures();
  for (const auto& address : members_->others()) {
    if (const auto failed = failures.find(address); failed != failures.end()) {
      problems.push_back(failed->second);
    } else if (!peers_->find(address)) {
      problems.push_back(fmt::format("the node at {} does not answer", address));
    }
  }
  return problems;
}

void cluster_node::describe(load_reply& load) const {
  load.warnings = link_problems();
  const auto peers = std::max(members_->others().size(), load.warnings.size());
  load.peers = peers;
  load.links = peers - load.warnings.size();
  load.lease_seconds_left = members_->lease_seconds_left();
  if (load.lease_seconds_left == 0.0) {
    load.warnings.emplace_back("this node's lease has lapsed");
  }
  if (const auto& tls = options_.tls) {
    load.certificate_seconds_left = tls->seconds_left();
    if (const auto warning = tls->expiry_warning()) {
      load.warnings.push_back("the certificate of this node's links " + *warning);
    }
  }
}

health_check cluster_node::check_links() const {
  const auto problems = link_problems();
  return {"links", problems.empty(),
          problems.empty() ? "every live node answers"
                           : fmt::format("{}", fmt::join(problems, "; "))};
}

bool cluster_node::owned_elsewhere(std::string_view bank) const {
  return members_->other_owner(bank).has_value();
}

void cluster_node::forward(const operation_call& call, deadline until,
                           std::function<void(std::optional<result<untyped>>)> done) {
  const auto owner = members_->other_owner(call.bank.value());
  if (const auto link = owner ? peers_->find(*owner) : nullptr) {
    link->forward(call, until, std::move(done));
  } else {
    done(std::nullopt);
  }
}

void cluster_node::take_call(const std::string& op, const std::string& request,
                             std::stop_token stop, const std::function<void(std::string)>& reply) {
  if (op == salt_op) {
    reply(std::string(salt_op) + salt_);
    return;
  }
  const std::shared_lock lock(taking_);
  if (!takes_calls_) {
    reply("");
    return;
  }
  if (op == list_nodes_op) {
    if (request == fresh_listing) {
      members_->renew();
    }
    reply(fmt::format("{}\n", fmt::join(members_->addresses(), "\n")));
    return;
  }
  const bool routed = op.starts_with(routed_prefix);
  auto call = attempt([&] {
    return operation_call::decode(std::string_view(op).substr(routed ? routed_prefix.size() : 0),
                                  unwrap(parse_json(request)));
  });
  if (!call) {
    reply(refusal_text(call.error()));
    return;
  }
  call->routed = routed;
  call->options.stop = std::move(stop);
  const auto answer = [reply, &operation = *call->operation, &log = local_.settings().log,
                       began = deadline::clock::now()](const result<untyped>& outcome) {
    reply(outcome ? write_json(encode(operation.reply_form(), outcome->get()))
                  : refusal_text(outcome.error()));
    if (log) {
      const std::chrono::duration<double> taken = deadline::clock::now() - began;
      log_event(log, log_level::debug, "link_call",
                {{"op", operation.info.name},
                 {"code", outcome ? "ok" : to_string(outcome.error().code)},
                 {"seconds", taken.count()}});
    }
  };
  local_.call_untimed(*std::move(call), answer);
}

} // namespace

std::unique_ptr<cluster_member> join_cluster(backend& local, log_store& store) {
  return std::make_unique<cluster_node>(local, store);
}

health_check check_certificates(const cluster_config& settings) {
  const auto options = attempt([&] { return tunnel_options(settings); });
  if (!options) {
    return {"certificate", false, options.error().message};
  }
  const auto& tls = options->tls.value();
  const auto warning = tls.expiry_warning();
  return {
      "certificate", !warning,
      "the certificate of the links " +
          warning.value_or(fmt::format("holds for {:.0f} more days", tls.seconds_left() / 86'400))};
}

} // namespace memactor::detail
