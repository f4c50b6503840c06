#include "providers/endpoint.hpp"

#include "core/base/failure.hpp"
#include "core/base/text.hpp"

#include <memactor/json.hpp>

#include <future>
#include <map>
#include <thread>

namespace memactor::detail {
namespace {

/// A model that misses a shorter deadline than this may be sound.
constexpr double fair_chance_seconds = 2;

/// Empty where there is no usual address.
const std::map<std::string, std::string>& usual_addresses() {
  static const std::map<std::string, std::string> addresses{
      {"anthropic", "https://api.anthropic.com"},
      {"azure", ""},
      {"cohere", "https://api.cohere.com/v2"},
      {"gemini", "https://generativelanguage.googleapis.com/v1beta/openai"},
      {"groq", "https://api.groq.com/openai/v1"},
      {"litellm", "http://127.0.0.1:4000"},
      {"llamacpp", "http://127.0.0.1:8080/v1"},
      {"mistral", "https://api.mistral.ai/v1"},
      {"ollama", "http://127.0.0.1:11434/v1"},
      {"openai", "https://api.openai.com/v1"}};
  return addresses;
}

std::string provider_variable(std::string provider, std::string_view suffix) {
  std::ranges::transform(provider, provider.begin(),
                         [](char c) { return static_cast<char>(std::toupper(c)); });
  const char* value = std::getenv((provider + std::string(suffix)).c_str());
  return std::string(trimmed(value != nullptr ? value : ""));
}

bool provider_fault_is_passing(long status) {
  return status == 0 || status == 408 || status == 409 || status == 429 || status >= 500;
}

} // namespace

deadline call_deadline(const models_config& settings) {
  return after_seconds(settings.timeout_seconds);
}

bool circuit_breaker::open() const {
  const std::scoped_lock lock(mutex_);
  return deadline::clock::now() < open_until_;
}

void circuit_breaker::guard(std::string_view name, deadline until,
                            const std::function<void()>& work) {
  std::unique_lock lock(mutex_);
  if (deadline::clock::now() < open_until_) {
    fail(error_code::unavailable, "{}: {}", name, last_failure_);
  }
  lock.unlock();
  const bool hurried =
      until < after_seconds(std::min(fair_chance_seconds, settings_.timeout_seconds / 2));
  const auto outcome = attempt(work);
  lock.lock();
  if (outcome) {
    failures_ = 0;
    return;
  }
  // One impatient caller must not take the model from all the others.
  if (!hurried || deadline::clock::now() < until) {
    last_failure_ = outcome.error().message;
    if (++failures_ >= settings_.breaker_failures) {
      open_until_ = after_seconds(settings_.breaker_seconds);
    }
  }
  fail(error_code::unavailable, "{}: {}", name, outcome.error().message);
}

endpoint::endpoint(const std::string& name, const std::optional<std::string>& base_url,
                   const models_config& settings)
    : settings_(settings), provider_(name.substr(0, name.find('/'))),
      model_(name.substr(std::min(name.size(), provider_.size() + 1))) {
  const auto usual = usual_addresses().find(provider_);
  if (usual == usual_addresses().end() || model_.empty()) {
    std::string known;
    for (const auto& each : usual_addresses()) {
      known += (known.empty() ? "" : ", ") + each.first;
    }
    invalid("{} must be provider/model, with one of the providers {}", quoted(name), known);
  }
  base_url_ = base_url.value_or(provider_variable(provider_, "_BASE_URL"));
  base_url_ =
      base_url_.empty() ? usual->second : base_url_.substr(0, base_url_.find_last_not_of('/') + 1);
  if (!is_http_url(base_url_)) {
    invalid("the model {} needs a base URL that starts with http:// or https://", quoted(name));
  }
  const auto key = provider_variable(provider_, "_API_KEY");
  if (!fits_a_header(key)) {
    invalid("the API key for {} has a line break in it", provider_);
  }
  if (provider_ == "anthropic") {
    base_url_ += base_url_.ends_with("/v1") ? "" : "/v1";
    headers_.emplace_back("anthropic-version: 2023-06-01");
  }
  if (!key.empty()) {
    headers_.push_back((provider_ == "anthropic" ? "x-api-key: "
                        : provider_ == "azure"   ? "api-key: "
                                                 : "Authorization: Bearer ") +
                       key);
  }
}

http_reply endpoint::post(std::string_view path, const boost::json::object& body, deadline until,
                          const cancellation& cancelled) const {
  return send_with_retries({base_url_ + std::string(path), headers_, write_json(body)},
                           settings_.retries, provider_fault_is_passing, until, cancelled);
}

boost::json::value endpoint::read(const http_reply& reply) {
  if (reply.status != 200) {
    fail(error_code::unavailable, "{}",
         reply.status == 0 ? reply.body
                           : fmt::format("the provider answered with status {}", reply.status));
  }
  auto parsed = parse_json(reply.body);
  if (!parsed) {
    fail(error_code::unavailable, "the provider's reply is not JSON");
  }
  return *std::move(parsed);
}

void call_with_deadline(std::function<void()> work, deadline until, const cancellation& cancelled) {
  std::packaged_task<void()> job(std::move(work));
  auto done = job.get_future();
  std::thread(std::move(job)).detach();
  while (done.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    if (deadline::clock::now() >= until || cancelled()) {
      fail(error_code::unavailable, "the callback did not return in time");
    }
  }
  done.get();
}

} // namespace memactor::detail
