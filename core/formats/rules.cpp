#include "core/formats/rules.hpp"

#include "core/base/text.hpp"

namespace memactor::detail {
namespace {

using enum part_kind;

constexpr block_rule client_call(std::string_view type, std::string_view body,
                                 std::string_view placeholder,
                                 std::string_view id_field = "call_id") {
  return {type, call, body, pairing::client, id_field, placeholder};
}
constexpr block_rule client_result(std::string_view type, std::string_view body,
                                   std::string_view id_field = "call_id") {
  return {type, result, body, pairing::client, id_field};
}
constexpr block_rule server_call(std::string_view type) {
  return {type, other, "", pairing::server, "id"};
}
constexpr block_rule server_result(std::string_view type, std::string_view body) {
  return {type, other, body, pairing::server, "tool_use_id", "", true};
}
constexpr block_rule readable(std::string_view type, std::string_view body) {
  return {.type = type, .body = body, .portable = true};
}

// clang-format off
/// Chat Completions. A call is an entry of `tool_calls`, and a result is a whole message.
constexpr std::array chat_blocks{
    block_rule{"text", text, "text"},
    block_rule{"image_url", image},
    block_rule{"input_audio", file},
    block_rule{"file", file},
    readable("refusal", "refusal"),
    client_call("function", "arguments", R"({"role":"tool","tool_call_id":$id,"content":$text})", "id"),
    client_call("custom", "input", R"({"role":"tool","tool_call_id":$id,"content":$text})", "id"),
    client_call("function_call", "arguments", R"({"role":"function","name":$name,"content":$text})", ""),
    client_result("tool", "content", "tool_call_id"),
    // Claude's, where a gateway such as LiteLLM speaks this format for it.
    block_rule{"thinking", reasoning},
    block_rule{"redacted_thinking", reasoning}};

constexpr std::array responses_blocks{
    block_rule{"input_text", text, "text"},
    block_rule{"output_text", text, "text"},
    block_rule{"text", text, "text"},
    block_rule{"input_image", image},
    block_rule{"computer_screenshot", image},
    block_rule{"input_file", file},
    block_rule{"input_audio", file},
    block_rule{"input_video_reference", file},
    readable("refusal", "refusal"),
    block_rule{"reasoning", reasoning},
    client_call("function_call", "arguments", R"({"type":"function_call_output","call_id":$id,"output":$text})"),
    client_result("function_call_output", "output"),
    client_call("custom_tool_call", "input", R"({"type":"custom_tool_call_output","call_id":$id,"output":$text})"),
    client_result("custom_tool_call_output", "output"),
    client_call("computer_call", "", ""),
    client_result("computer_call_output", ""),
    client_call("local_shell_call", "action", R"({"type":"local_shell_call_output","id":$id,"output":$text})"),
    client_result("local_shell_call_output", "output", "id"),
    client_call("shell_call", "action", R"({"type":"shell_call_output","call_id":$id,"output":[{"stdout":"","stderr":$text,"outcome":{"type":"exit","exit_code":1}}]})"),
    client_result("shell_call_output", "output"),
    client_call("apply_patch_call", "operation", R"({"type":"apply_patch_call_output","call_id":$id,"status":"failed","output":$text})"),
    client_result("apply_patch_call_output", "output"),
    client_call("tool_search_call", "arguments", ""),
    client_result("tool_search_output", ""),
    client_call("clock_call", "", R"({"type":"clock_call_output","id":$id,"call_id":$id,"output":$text})"),
    client_result("clock_call_output", "output"),
    client_call("video_metadata_call", "", ""),
    client_result("video_metadata_call_output", ""),
    client_call("video_read_call", "", ""),
    client_result("video_read_call_output", ""),
    // Its fingerprint covers its code.
    block_rule{"program", call, "", pairing::enclosing, "call_id", R"({"type":"program_output","id":$id,"call_id":$id,"status":"incomplete","result":$text})"},
    client_result("program_output", "result"),
    block_rule{"mcp_approval_request", other, "", pairing::server, "id"},
    block_rule{"mcp_approval_response", other, "", pairing::server, "approval_request_id", "", true},
    block_rule{"mcp_call", other, "output"},
    block_rule{"file_search_call", other, "results"},
    block_rule{"code_interpreter_call", other, "outputs"},
    block_rule{"web_search_call"},
    block_rule{"image_generation_call"},
    block_rule{"mcp_list_tools"},
    block_rule{"additional_tools"},
    block_rule{"configuration_update"},
    block_rule{"reasoning_deadline"},
    block_rule{"current_time_reminder"},
    block_rule{"compaction"},
    block_rule{"compaction_trigger"},
    block_rule{"item_reference"}};

constexpr std::array anthropic_blocks{
    block_rule{"text", text, "text"},
    block_rule{"image", image},
    block_rule{.type = "document", .kind = file, .body = "source", .portable = true},
    readable("search_result", "content"),
    block_rule{"thinking", reasoning},
    block_rule{"redacted_thinking", reasoning},
    client_call("tool_use", "input", R"({"type":"tool_result","tool_use_id":$id,"content":$text})", "id"),
    client_result("tool_result", "content", "tool_use_id"),
    server_call("server_tool_use"),
    server_call("mcp_tool_use"),
    server_result("mcp_tool_result", "content"),
    server_result("web_search_tool_result", ""),
    server_result("web_fetch_tool_result", "content"),
    server_result("advisor_tool_result", "content"),
    server_result("code_execution_tool_result", "content"),
    server_result("bash_code_execution_tool_result", "content"),
    server_result("text_editor_code_execution_tool_result", "content"),
    server_result("tool_search_tool_result", ""),
    block_rule{"container_upload"},
    block_rule{"compaction"},
    block_rule{"tool_addition"},
    block_rule{"tool_removal"},
    block_rule{"mcp_tool_listing"},
    block_rule{"fallback"}};

/// A part is of the first of these whose key it has.
constexpr std::array gemini_blocks{
    client_call("function_call", "args", R"({"functionResponse":{"name":$name,"response":{"output":$text}}})", "id"),
    client_result("function_response", "response", "id"),
    block_rule{"inline_data", file},
    block_rule{"file_data", file},
    block_rule{"text", text, "text"},
    block_rule{"executable_code"},
    block_rule{"code_execution_result", other, "output"},
    block_rule{"tool_call"},
    block_rule{"tool_response"},
    block_rule{"audio_transcription"},
    // These say something of a part, and are seldom all that it holds.
    block_rule{"thought"},
    block_rule{"thought_signature"},
    block_rule{"part_metadata"},
    block_rule{"media_resolution"},
    block_rule{"media_processing"},
    block_rule{"video_metadata"},
    block_rule{"speech_metadata"},
    block_rule{"document_metadata"},
    block_rule{"spreadsheet_metadata"},
    block_rule{"audio_metadata"},
    block_rule{"image_metadata"}};

constexpr std::array ai_sdk_blocks{
    block_rule{"text", text, "text"},
    block_rule{"image", image},
    block_rule{"file", file},
    block_rule{"reasoning", reasoning},
    block_rule{"reasoning-file", reasoning},
    client_call("tool-call", "input", R"({"type":"tool-result","toolCallId":$id,"toolName":$name,"output":{"type":"error-text","value":$text}})", "toolCallId"),
    client_result("tool-result", "output", "toolCallId"),
    block_rule{"tool-approval-request"},
    block_rule{"tool-approval-response"},
    block_rule{"custom"}};
// clang-format on

constexpr std::size_t megabyte = 1'000'000;
constexpr std::string_view web_images = "image/png image/jpeg image/gif image/webp";

/// In the order of `message_format`.
constexpr std::array providers{
    provider_rules{.blocks = chat_blocks,
                   .signs_prefix = true,
                   .max_id_bytes = 40,
                   .max_cache_marks = 4,
                   .max_images = 500,
                   .max_request_bytes = 50 * megabyte,
                   .image_types = web_images,
                   .url_schemes = "http https"},
    provider_rules{.blocks = responses_blocks,
                   .ids_unique_in_request = true,
                   .max_id_bytes = 64,
                   .max_cache_marks = 4,
                   .max_images = 500,
                   .max_request_bytes = 50 * megabyte,
                   .image_types = web_images,
                   .url_schemes = "http https"},
    provider_rules{.blocks = anthropic_blocks,
                   .system_apart = true,
                   .joins_roles = true,
                   .refuses_blank_text = true,
                   .signs_prefix = true,
                   .ids_unique_in_request = true,
                   .checks_id_characters = true,
                   .max_id_bytes = 64,
                   .max_cache_marks = 4,
                   .max_images = 100,
                   .max_request_bytes = 32 * megabyte,
                   .image_types = web_images,
                   .url_schemes = "http https"},
    provider_rules{.blocks = gemini_blocks,
                   .system_apart = true,
                   .joins_roles = true,
                   .refuses_blank_text = true,
                   .max_id_bytes = 64,
                   .max_images = 3000,
                   .max_request_bytes = 100 * megabyte,
                   .image_types = "image/png image/jpeg image/webp image/heic image/heif",
                   .url_schemes = "http https gs"},
    // Any provider may be behind it, so each limit is the lowest of those above.
    provider_rules{.blocks = ai_sdk_blocks,
                   .signs_prefix = true,
                   .max_id_bytes = 40,
                   .max_cache_marks = 4,
                   .max_images = 100,
                   .max_request_bytes = 32 * megabyte,
                   .image_types = web_images,
                   .url_schemes = "http https"}};

bool lists(std::string_view words, std::string_view word) {
  return (' ' + std::string(words) + ' ').find(' ' + ascii_lower(word) + ' ') != std::string::npos;
}

} // namespace

const provider_rules& rules_of(message_format format) {
  return providers.at(static_cast<std::size_t>(format));
}

const block_rule* rule_for(message_format format, std::string_view type) {
  const auto blocks = rules_of(format).blocks;
  const auto found = std::ranges::find(blocks, type, &block_rule::type);
  return found == blocks.end() ? nullptr : &*found;
}

bool is_opaque_field(std::string_view key) {
  constexpr std::array<std::string_view, 16> keys{
      "type",       "id",         "role",       "status",         "execution", "fingerprint",
      "media_type", "mime_type",  "mimeType",   "caller",         "detail",    "phase",
      "mediaType",  "toolCallId", "approvalId", "providerOptions"};
  return std::ranges::count(keys, key) != 0 || std::ranges::count(cache_mark_fields, key) != 0 ||
         key.ends_with("_id") || key.ends_with("ignature") || key.starts_with("encrypted_");
}

bool takes_image(message_format format, const part& image) {
  const auto& rules = rules_of(format);
  const bool type_fits = image.media_type.empty() || lists(rules.image_types, image.media_type);
  return type_fits && (!image.text.empty() ||
                       (!image.url.empty() &&
                        lists(rules.url_schemes, image.url.substr(0, image.url.find(':')))));
}

} // namespace memactor::detail
