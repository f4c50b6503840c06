#include "actors/cluster/node.hpp"

#include "actors/cluster/link_port.hpp"
#include "actors/cluster/membership.hpp"
#include "actors/cluster/peers.hpp"
#include "core/codec/shape.hpp"
#include "core/ledger/ids.hpp"

#include <fmt/format.h>

namespace memactor::detail {
namespace {

constexpr double first_dial_seconds = 1;
/// Also covers a client's survey.
constexpr double drain_margin_seconds = 0.6;

std::string advertised(const cluster_config& settings, const net::listener& listener) {
  const auto own =
      settings.advertise ? unwrap(net::address::parse(*settings.advertise)) : listener.bound();
  if (own.host == "0.0.0.0" || own.host == "::") {
    invalid("other nodes cannot reach {}; give this node's own address in 'cluster.advertise'",
            own.text());
  }
  return own.text();
}

std::string refusal_text(const error& cause) {
  return write_json(boost::json::object{{"error", to_json(cause)}});
}

} // namespace

cluster_node::cluster_node(backend& local, log_store& store) : local_(local) {
  const auto& settings = local.settings().cluster;
  if (store.registry() == nullptr) {
    invalid("'cluster.listen' needs a postgresql:// store");
  }
  const tunnel_options options(settings);
  auto listener = unwrap(net::listener::open(unwrap(net::address::parse(settings.listen.value()))));
  if (!listener.on_loopback() && !options.tls) {
    invalid("a node listens off loopback only with mutual TLS; make a folder with 'memactor "
            "certificates', and name it in 'cluster.certificates'");
  }
  const node_row self{.id = new_bank_id(),
                      .address = advertised(settings, listener),
                      .protocol = link_protocol,
                      .started_at = system_now()};
  if (const auto host = unwrap(net::address::parse(self.address)).host;
      options.tls && !options.tls->covers(host)) {
    invalid(
        "the certificate in '{}' is not for {}; run 'memactor certificates' again with that host",
        *settings.certificates, host);
  }
  peers_ = std::make_unique<peer_set>(options);
  port_ = std::make_unique<link_port>(
      std::move(listener), options,
      accepting_system::service{[this](const std::string& op, const std::string& request,
                                       const auto& reply) { take_call(op, request, reply); },
                                [this](trace_callback callback) {
                                  return local_.subscribe(std::move(callback),
                                                          {.capacity = 65'536});
                                }});
  members_ = std::make_unique<membership>(
      *store.registry(), self, settings.lease_seconds,
      [this](const std::vector<std::string>& others) { peers_->keep(others); });
  peers_->settle(after_seconds(first_dial_seconds));
}

cluster_node::~cluster_node() = default;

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

bool cluster_node::owned_elsewhere(std::string_view bank) const {
  return members_->other_owner(bank).has_value();
}

void cluster_node::forward(const edge_call& call, deadline until,
                           std::function<void(std::optional<result<parcel>>)> done) {
  const auto owner = members_->other_owner(call.bank.value());
  if (const auto link = owner ? peers_->find(*owner) : nullptr) {
    link->forward(call, until, std::move(done));
  } else {
    done(std::nullopt);
  }
}

void cluster_node::take_call(const std::string& op, const std::string& request,
                             const std::function<void(std::string)>& reply) {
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
    return decode_call(std::string_view(op).substr(routed ? routed_prefix.size() : 0),
                       unwrap(parse_json(request)));
  });
  if (!call) {
    reply(refusal_text(call.error()));
    return;
  }
  call->routed = routed;
  const auto& form = call->reply_form;
  local_.call_untimed(*std::move(call), [reply, &form](const result<parcel>& outcome) {
    reply(outcome ? write_json(encode(form, outcome->get())) : refusal_text(outcome.error()));
  });
}

} // namespace memactor::detail
