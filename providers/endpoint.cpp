#include "providers/endpoint.hpp"

#include "core/base/failure.hpp"
#include "core/base/text.hpp"

#include <memactor/json.hpp>

#include <re2/re2.h>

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
      {"openai", "https://api.openai.com/v1"},
      {"voyage", "https://api.voyageai.com/v1"}};
  return addresses;
}

std::string provider_variable(std::string provider, std::string_view suffix) {
  std::ranges::transform(provider, provider.begin(),
                         [](char c) { return static_cast<char>(std::toupper(c)); });
  const char* value = std::getenv((provider + std::string(suffix)).c_str());
  return std::string(trimmed(value != nullptr ? value : ""));
}

/// llama.cpp says so with the status 500.
bool blames_the_size(const http_reply& reply) {
  static const RE2 size(
      R"((?i)too (?:large|long)|too many (?:\w+ )?(?:tokens|inputs|texts|documents|items)|)"
      R"(context[ _](?:length|size|window)|maximum (?:\w+ ){0,3}(?:length|size|tokens))");
  const bool may_blame = reply.status == 400 || reply.status == 422 || reply.status == 500;
  return reply.status == 413 || (may_blame && RE2::PartialMatch(reply.body, size));
}

bool provider_fault_is_passing(const http_reply& reply) {
  const auto status = reply.status;
  return status == 0 || status == 408 || status == 409 || status == 429 ||
         (status >= 500 && !blames_the_size(reply));
}

} // namespace

deadline call_deadline(const models_config& settings) {
  return after_seconds(settings.timeout_seconds);
}

bool circuit_breaker::open() const {
  const std::scoped_lock lock(mutex_);
  return deadline::clock::now() < open_until_;
}

bool circuit_breaker::worth_retrying() const {
  const std::scoped_lock lock(mutex_);
  return deadline::clock::now() >= resting_until_;
}

std::optional<std::string> circuit_breaker::trouble() const {
  const std::scoped_lock lock(mutex_);
  return failures_ > 0 ? std::optional(last_failure_) : std::nullopt;
}

bool circuit_breaker::was_tried() const {
  const std::scoped_lock lock(mutex_);
  return was_tried_;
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
  std::optional<error> problem;
  bool is_outage = false;
  try {
    work();
  } catch (const rejection& refused) {
    problem = refused.problem();
  } catch (...) {
    problem = error{error_code::unavailable, current_error().message};
    is_outage = true;
  }
  lock.lock();
  was_tried_ = true;
  if (!problem) {
    if (outages_ >= settings_.breaker_failures) {
      log_event(log_, log_level::info, "breaker_closed", {{"model", role_.empty() ? name : role_}});
    }
    outages_ = failures_ = 0;
    resting_until_ = {};
    return;
  }
  // One impatient caller must not take the model from all the others.
  const bool counts =
      problem->code != error_code::too_large && (!hurried || deadline::clock::now() < until);
  if (counts) {
    last_failure_ = problem->message;
    outages_ = is_outage ? outages_ + 1 : 0;
    if (++failures_ >= settings_.breaker_failures) {
      resting_until_ = after_seconds(settings_.breaker_seconds);
    }
    if (outages_ >= settings_.breaker_failures) {
      open_until_ = resting_until_;
      // A provider's error may quote the prompt, so it is not logged.
      log_event(log_, log_level::warning, "breaker_opened",
                {{"model", role_.empty() ? name : role_}, {"seconds", settings_.breaker_seconds}});
    }
  }
  fail(problem->code, "{}: {}", name, problem->message);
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
  if (const auto mark = base_url_.find('?'); mark != std::string::npos) {
    query_ = base_url_.substr(mark);
    base_url_.resize(mark);
  }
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
  // Azure's portal gives the whole address.
  const auto url = base_url_.ends_with(path) ? base_url_ : base_url_ + std::string(path);
  return send_with_retries({url + query_, headers_, write_json(body), settings_.ca_file},
                           settings_.retries, provider_fault_is_passing, until, cancelled);
}

boost::json::value endpoint::read(const http_reply& reply) {
  if (reply.status == 0) {
    fail(error_code::unavailable, "{}", reply.body);
  }
  if (reply.status != 200) {
    const auto why = fmt::format("the provider answered with status {}", reply.status);
    if (blames_the_size(reply)) {
      throw rejection(why + ", since the input is too large", error_code::too_large);
    }
    if (!provider_fault_is_passing(reply)) {
      throw rejection(why);
    }
    fail(error_code::unavailable, "{}", why);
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
