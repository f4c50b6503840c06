#include "core/secrets/patterns.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <vector>

namespace memactor::detail {
namespace {

// Text may be JSON within JSON, where a line break is `\n` and a quote has backslashes before it.
constexpr std::string_view word_start = R"((?:^|[^A-Za-z0-9]|\\[nrt]))";
constexpr std::string_view quote_mark = R"(\\*["'`])";
constexpr std::string_view line_break = R"((?:\s|\\+[nr]))";

constexpr std::string_view password_names = "password|passwd|pwd|passphrase|(?-i:_PASS)|(?:db|user|"
                                            "admin|root|smtp|mail|redis|ftp)[_.-]pass";
constexpr std::string_view key_names =
    "secret(?:[_ -]?key)?(?:_base)?|(?:api|access|account|auth|client|encryption|licen[sc]e|master|"
    "private|signing|subscription)[_ -]?(?:key|token)|(?:bot|refresh|session)[_ -]?token";

/// Vendors' keys, which say by their prefix what they are.
constexpr std::pair<std::string_view, std::string_view> key_formats[] = {
    {"anthropic_key", R"(sk-ant-[\w-]{20,})"},
    {"openrouter_key", R"(sk-or-v1-[0-9a-zA-Z]{32,})"},
    {"openai_key", R"(sk-(?:proj|svcacct|admin|None)-[\w-]{20,}|sk-[A-Za-z0-9]{32,})"},
    {"github_token", R"(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})"},
    {"gitlab_token", R"(gl(?:pat|dt|rt|ptt|cbt)-[\w-]{20,})"},
    {"aws_access_key", R"((?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16,})"},
    {"google_key", R"(AIza[\w-]{35,}|GOCSPX-[\w-]{24,}|ya29\.[\w.-]{30,})"},
    {"slack_token", R"(xox[abeoprs]-[\w-]{20,}|xapp-\d-[\w-]{20,})"},
    {"slack_webhook", R"(hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{30,})"},
    {"discord_webhook", R"(discord(?:app)?\.com/api/webhooks/\d+/[\w-]{40,})"},
    {"discord_token", R"([MNO][A-Za-z0-9]{23,25}\.[\w-]{6}\.[\w-]{27,})"},
    {"telegram_token", R"((?:bot)?\d{8,10}:AA[\w-]{32,})"},
    {"stripe_key", R"([rs]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/]{24,})"},
    {"square_token", R"(sq0(?:atp|csp)-[\w-]{22,})"},
    {"shopify_token", R"(shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32,})"},
    {"twilio_key", R"(SK[0-9a-f]{32,})"},
    {"sendgrid_key", R"(SG\.[\w-]{20,}\.[\w-]{30,})"},
    {"mailgun_key", R"(key-[0-9a-f]{32,})"},
    {"mailchimp_key", R"([0-9a-f]{32}-us\d{1,2})"},
    {"npm_token", R"(npm_[A-Za-z0-9]{36,})"},
    {"pypi_token", R"(pypi-AgE[\w-]{40,})"},
    {"rubygems_key", R"(rubygems_[0-9a-f]{48,})"},
    {"docker_token", R"(dckr_[op]at_[\w-]{24,})"},
    {"hugging_face_token", R"(hf_[A-Za-z0-9]{30,})"},
    {"groq_key", R"(gsk_[A-Za-z0-9]{40,})"},
    {"xai_key", R"(xai-[A-Za-z0-9]{40,})"},
    {"perplexity_key", R"(pplx-[A-Za-z0-9]{40,})"},
    {"replicate_token", R"(r8_[A-Za-z0-9]{32,})"},
    {"langsmith_key", R"(lsv2_(?:pt|sk)_\w{32,})"},
    {"digitalocean_token", R"(do[opr]_v1_[0-9a-f]{64,})"},
    {"databricks_token", R"(dapi[0-9a-f]{32,})"},
    {"supabase_key", R"(sbp_[0-9a-f]{40,}|sb_secret_[\w-]{24,})"},
    {"vault_token", R"(hv[bs]\.[\w-]{24,})"},
    {"doppler_token", R"(dp\.(?:pt|st|sa|ct)\.[\w.-]{40,})"},
    {"linear_key", R"(lin_api_[A-Za-z0-9]{32,})"},
    {"notion_token", R"((?:ntn|secret)_[A-Za-z0-9]{43,})"},
    {"atlassian_token", R"(ATATT3[\w=-]{40,})"},
    {"postman_key", R"(PMAK-[0-9a-f]{24}-[0-9a-f]{34,})"},
    {"grafana_token", R"(glsa_\w{32,}|glc_[A-Za-z0-9+/=]{32,})"},
    {"sentry_token", R"(sntry[su]_[\w+/=]{40,})"},
    {"age_key", R"(AGE-SECRET-KEY-1[A-Z0-9]{50,})"},
    {"memactor_token", R"(memactor_[0-9a-f]{64})"},
    {"jwt", R"(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})"}};

/// What stands where a secret would, in a template, a manual or a program.
bool is_placeholder(std::string_view value) {
  static const RE2 placeholder(
      R"((?i)^(?:[<{\[(]|\$[{(a-z_]\D*$|\$[{(]|%[s(]|\.\.|[*x.#•]+$|(?:your|my|the|some)?[_-]?)"
      R"((?:pass(?:word|wd)?|secret|token|key|none|null|true|false|string|required|optional)$)|)"
      R"(^(?:~|\.{0,2})/[\w.-]+/|^https?://|^\d+[?#]|your[_-]|example|placeholder|redacted|xxxx|\*\*\*)");
  return RE2::PartialMatch(value, placeholder);
}

bool is_filled_in(std::string_view value) { return !is_placeholder(value); }

/// Without quotes a value may be a word, a variable or a call, and those seldom mix in digits.
bool is_unlike_code(std::string_view value) {
  static const RE2 mixed(R"(\pL.*[\d!@#]|\d.*\pL|^\d+$)");
  static const RE2 code(
      R"(^[A-Za-z_][\w.]*[(\[]|^(?:self|this|os|env|args|config|settings)\.|)"
      R"(^[a-z_][\w.]*\.\w*(?i:password|secret|token|key)\d*$|^[A-Z]\w*(?:Key|Token|Secret|Password)$|)"
      R"(^[a-z]+(?:_[a-z]+)+_v\d+$|^(?i:base64|sha-?\d+|md5|utf-?8|argon2)\b)");
  return RE2::PartialMatch(value, mixed) && !RE2::PartialMatch(value, code) &&
         !is_placeholder(value);
}

std::string private_key_expression() {
  constexpr std::string_view label = R"([A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----)";
  // One that was cut short ends with its last line of base64.
  return fmt::format(
      R"((-----BEGIN {0}(?:(?:[\w+/=:,. -]|{1})*?-----END {0}|(?:{1}+[A-Za-z0-9+/=]{{16,}})+)))",
      label, line_break);
}

/// A name, and then a sign that gives it a value. `value` has the group.
std::string assignment(std::string_view names, std::string_view value) {
  return fmt::format(R"((?i:{})(?:{})?[ \t]*(?::=|=>|[:=])(?:\*\* )?[ \t]*{})", names, quote_mark,
                     value);
}

std::vector<secret_pattern> make_patterns() {
  std::vector<secret_pattern> all{{"private_key", private_key_expression()}};
  for (const auto& [type, format] : key_formats) {
    all.push_back({type, fmt::format("{}({})", word_start, format)});
  }
  const auto in_quotes = fmt::format(R"({0}([^\s"'`\\]{{4,}}){0})", quote_mark);
  const std::string bare = R"(([^\s"'`\\=,;&][^\s"'`\\,;&]{4,}[^\s"'`\\,;&.)]))";
  const auto key = fmt::format(R"((?:{})?([\w+/=.~-]{{11,}}[\w+/=]\(?))", quote_mark);
  all.insert(
      all.end(),
      {{"url_password", R"([a-zA-Z]://[^\s:/@"'\\]*:([^\s/"'\\]{3,})@[\w\[])", is_filled_in},
       {"bearer_token", R"((?i:bearer)[ \t]+([\w+/=.~-]{15,}[\w+/=]))", is_unlike_code},
       {"basic_credentials",
        assignment("authorization",
                   fmt::format(R"((?:{})?(?i:basic|token) ([\w+/=-]{{12,}}))", quote_mark)),
        is_filled_in},
       {"password", assignment(password_names, in_quotes), is_filled_in},
       {"password", assignment(password_names, bare), is_unlike_code},
       {"password",
        assignment(password_names,
                   fmt::format(R"({0}([^\s"'`\\]+(?: [^\s"'`\\]+){{1,3}}){0})", quote_mark)),
        is_unlike_code},
       // In an environment file, all up to the next blank is the value.
       {"password", R"((?:PASSWORD|PASSWD|_PASS)=([^\s"'`\\]{6,}))", is_filled_in},
       {"password", R"((?i:<password>)([^<\s]{4,})</)", is_filled_in},
       {"password", R"(\s(?:-u|--user) ["']?[\w.@-]+:([^\s"'\\]{4,}))", is_filled_in},
       {"api_key", fmt::format(R"({0}token{0} ?: ?{0}([\w+/=.~-]{{24,}}))", quote_mark),
        is_unlike_code},
       {"password",
        fmt::format(R"((?:(?i:password|passphrase) is:?|--password) (?:{})?{})", quote_mark, bare),
        is_unlike_code},
       {"api_key", assignment(key_names, key), is_unlike_code},
       // In small letters, a token is more often a page's or a parser's.
       {"api_key", assignment("(?-i:TOKEN|_KEY)", key), is_unlike_code}});
  return all;
}

} // namespace

std::span<const secret_pattern> built_in_secret_patterns() {
  static const auto* const patterns = new auto(make_patterns());
  return *patterns;
}

} // namespace memactor::detail
