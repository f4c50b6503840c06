#include "providers/http.hpp"

#include "core/base/failure.hpp"
#include "core/base/text.hpp"

#include <curl/curl.h>

#include <filesystem>
#include <random>
#include <thread>
#include <utility>

namespace memactor::detail {
namespace {

using std::chrono::milliseconds;
using curl_text = std::unique_ptr<char, decltype(&curl_free)>;

constexpr milliseconds poll_interval(50);
/// Of a connection that a request without a second try may use. Proxies keep theirs for longer.
constexpr long max_idle_seconds = 1;
constexpr long max_redirects = 10;

struct collector {
  const http_request& request;
  CURL* transfer;
  std::string& body;
};

std::size_t collect(char* bytes, std::size_t, std::size_t count, void* into) {
  const auto& [request, transfer, body] = *static_cast<collector*>(into);
  long status = 0;
  curl_easy_getinfo(transfer, CURLINFO_RESPONSE_CODE, &status);
  if (request.stream && status == 200) {
    request.stream({bytes, count});
    return count;
  }
  return body.append(bytes, count).size() <= request.max_reply_bytes ? count : 0;
}

std::optional<milliseconds> retry_after(CURL* transfer) {
  curl_header* exact = nullptr;
  if (curl_easy_header(transfer, "retry-after-ms", 0, CURLH_HEADER, -1, &exact) == CURLHE_OK) {
    return milliseconds(std::clamp(std::strtol(exact->value, nullptr, 10), 0L, 86'400'000L));
  }
  curl_off_t seconds = 0;
  curl_easy_getinfo(transfer, CURLINFO_RETRY_AFTER, &seconds);
  return seconds > 0 ? std::optional(milliseconds(std::min<curl_off_t>(seconds, 86'400) * 1000))
                     : std::nullopt;
}

std::optional<bool> should_retry(CURL* transfer) {
  curl_header* header = nullptr;
  if (curl_easy_header(transfer, "x-should-retry", 0, CURLH_HEADER, -1, &header) != CURLHE_OK) {
    return std::nullopt;
  }
  return ascii_lower(header->value) == "true";
}

/// libcurl's own default is the path of the system that it was built on, which a wheel leaves
/// behind.
std::optional<std::string> usual_ca_file() {
  for (const auto* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    if (const char* path = std::getenv(variable); path != nullptr && *path != '\0') {
      return path;
    }
  }
  for (const auto* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (std::error_code absent; std::filesystem::exists(path, absent)) {
      return path;
    }
  }
  return std::nullopt;
}

void choose_authorities(CURL* transfer, const http_request& request) {
  if (request.ca_file) {
    curl_easy_setopt(transfer, CURLOPT_CAINFO, request.ca_file->c_str());
    curl_easy_setopt(transfer, CURLOPT_CAPATH, nullptr);
  } else if (request.url.starts_with("https:")) {
    const auto file = usual_ca_file();
    curl_easy_setopt(transfer, CURLOPT_CAINFO, file ? file->c_str() : nullptr);
    if (const char* folder = std::getenv("SSL_CERT_DIR"); folder != nullptr && *folder != '\0') {
      curl_easy_setopt(transfer, CURLOPT_CAPATH, folder);
    }
  }
}

/// Up to a quarter less, so that callers who failed together do not come back together.
milliseconds with_jitter(milliseconds delay) {
  thread_local std::minstd_rand dice(std::random_device{}());
  return delay -
         milliseconds(std::uniform_int_distribution<milliseconds::rep>(0, delay.count() / 4)(dice));
}

/// libcurl calls this before each time that it sends the request.
int refuse_repeat(void* sent, char*, char*, int, int) {
  return std::exchange(*static_cast<bool*>(sent), true) ? CURL_PREREQFUNC_ABORT
                                                        : CURL_PREREQFUNC_OK;
}

bool is_loopback_url(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parts(curl_url(), curl_url_cleanup);
  char* found = nullptr;
  if (!parts || curl_url_set(parts.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK ||
      curl_url_get(parts.get(), CURLUPART_HOST, &found, 0) != CURLUE_OK) {
    return false;
  }
  const auto host = ascii_lower(curl_text(found, curl_free).get());
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

std::string cause_of(CURLcode outcome, const http_request& request) {
  switch (outcome) {
  case CURLE_WRITE_ERROR:
    return fmt::format("the reply is larger than {} bytes", request.max_reply_bytes);
  case CURLE_ABORTED_BY_CALLBACK: return "the connection ended before the reply";
  default: return curl_easy_strerror(outcome);
  }
}

} // namespace

http_reply send_once(const http_request& request, deadline until, const cancellation& cancelled) {
  const auto& url = request.url;
  static const auto started = curl_global_init(CURL_GLOBAL_DEFAULT);
  // Each thread keeps its connections alive in its own multi handle.
  thread_local const std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> pool(curl_multi_init(),
                                                                                curl_multi_cleanup);
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owned(curl_easy_init(),
                                                                  curl_easy_cleanup);
  auto* transfer = owned.get();
  if (started != CURLE_OK || !pool || transfer == nullptr) {
    return {0, "libcurl could not start", {}};
  }
  auto* lines = curl_slist_append(
      curl_slist_append(nullptr, ("Content-Type: " + request.content_type).c_str()), "Expect:");
  for (const auto& header : request.headers) {
    lines = curl_slist_append(lines, header.c_str());
  }
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> owned_lines(
      lines, curl_slist_free_all);
  http_reply reply;
  curl_easy_setopt(transfer, CURLOPT_URL, url.c_str());
  curl_easy_setopt(transfer, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, lines);
  if (const auto& body = request.body) {
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDS, body->data());
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body->size()));
  }
  choose_authorities(transfer, request);
  curl_easy_setopt(transfer, CURLOPT_USERAGENT, "memactor/" MEMACTOR_VERSION);
  collector sink{request, transfer, reply.body};
  curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, collect);
  curl_easy_setopt(transfer, CURLOPT_WRITEDATA, &sink);
  curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
  if (request.follows_redirects) {
    curl_easy_setopt(transfer, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(transfer, CURLOPT_MAXREDIRS, max_redirects);
  }
  curl_easy_setopt(transfer, CURLOPT_CONNECTTIMEOUT, 10L);
  if (is_loopback_url(url)) {
    curl_easy_setopt(transfer, CURLOPT_PROXY, "");
  }
  bool sent = false;
  if (!request.repeatable) {
    curl_easy_setopt(transfer, CURLOPT_PREREQFUNCTION, refuse_repeat);
    curl_easy_setopt(transfer, CURLOPT_PREREQDATA, &sent);
    // libcurl takes a TLS connection that its peer has closed for a live one, and relies on the
    // second try.
    curl_easy_setopt(transfer, CURLOPT_MAXAGE_CONN, max_idle_seconds);
  }
  curl_multi_add_handle(pool.get(), transfer);
  int running = 1;
  while (curl_multi_perform(pool.get(), &running) == CURLM_OK && running > 0 &&
         deadline::clock::now() < until && !cancelled()) {
    curl_multi_poll(pool.get(), nullptr, 0, static_cast<int>(poll_interval.count()), nullptr);
  }
  int left = 0;
  const auto* done = curl_multi_info_read(pool.get(), &left);
  if (const auto outcome = done != nullptr ? done->data.result : CURLE_OPERATION_TIMEDOUT;
      outcome == CURLE_OK) {
    curl_easy_getinfo(transfer, CURLINFO_RESPONSE_CODE, &reply.status);
    reply.retry_after = retry_after(transfer);
    reply.should_retry = should_retry(transfer);
  } else {
    reply.body = cause_of(outcome, request);
  }
  curl_multi_remove_handle(pool.get(), transfer);
  return reply;
}

http_reply send_with_retries(const http_request& request, std::uint64_t retries,
                             const std::function<bool(const http_reply&)>& is_passing,
                             deadline until, const cancellation& cancelled) {
  for (milliseconds backoff(250);; backoff = std::min(backoff * 2, milliseconds(8000))) {
    auto reply = send_once(request, until, cancelled);
    const auto again_at = deadline::clock::now() + reply.retry_after.value_or(with_jitter(backoff));
    const auto may_retry = [&] {
      return reply.status != 200 && reply.should_retry.value_or(is_passing(reply));
    };
    if (!may_retry() || retries-- == 0 || again_at >= until) {
      return reply;
    }
    while (deadline::clock::now() < again_at) {
      if (cancelled() || !may_retry()) {
        return reply;
      }
      std::this_thread::sleep_until(std::min(again_at, deadline::clock::now() + poll_interval));
    }
  }
}

std::string percent_encoded(std::string_view text) {
  const curl_text encoded(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())),
                          curl_free);
  return encoded && !text.empty() ? encoded.get() : "";
}

std::string percent_decoded(std::string_view text) {
  int size = 0;
  const curl_text decoded(
      curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size), curl_free);
  return decoded && !text.empty() ? std::string(decoded.get(), static_cast<std::size_t>(size)) : "";
}

} // namespace memactor::detail
