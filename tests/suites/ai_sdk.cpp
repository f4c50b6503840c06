#define CAF_SUITE ai_sdk

// The parts of the Vercel AI SDK that no provider has.

#include "tests/support/chat.hpp"

namespace {

constexpr std::string_view as_ai_sdk = R"({"format":"ai_sdk"})";

json::value sdk_turn(std::string_view role, std::string_view text) {
  return with(R"({"role":$,"content":[{"type":"text","text":$}]})", role, text);
}

json::value sdk_call(std::string_view id) {
  return with(R"({"role":"assistant","content":[
      {"type":"tool-call","toolCallId":$,"toolName":"look","input":{"at":"pier"}}]})",
              id);
}

json::value sdk_result(std::string_view id, const json::value& output) {
  return with(R"({"role":"tool","content":[
      {"type":"tool-result","toolCallId":$,"toolName":"look","output":$}]})",
              id, output);
}

} // namespace

CAF_TEST_FIXTURE_SCOPE(ai_sdk_tests, chat)

CAF_TEST(a prompt that fits comes back as it was and converts) {
  const json::array list{with(R"({"role":"system","content":"Be brief."})"),
                         sdk_turn("user", "Look"), sdk_call("a"),
                         sdk_result("a", with(R"({"type":"json","value":{"boats":"kayak"}})")),
                         with(R"({"role":"assistant","content":[
        {"type":"reasoning","text":"hm","providerOptions":{"openai":{"itemId":"rs_1"}}},
        {"type":"tool-call","toolCallId":"w","toolName":"web","input":{},"providerExecuted":true},
        {"type":"tool-result","toolCallId":"w","toolName":"web","output":{"type":"json","value":1}},
        {"type":"text","text":"One kayak."}]})")};
  CAF_CHECK(sync(list, 9999, as_ai_sdk).at("messages") == list);
  restart();
  CAF_CHECK(history(as_ai_sdk).back() == list.back());
  CHECK_JSON(prompt(9999).at("messages").at(3),
             R"({"role":"tool","tool_call_id":"a","content":"{\"boats\":\"kayak\"}"})");
}

CAF_TEST(every kind of long output becomes a preview that is still an output) {
  const auto text = repeated("a line of output\n", 3000);
  json::array list{sdk_turn("user", "Look")};
  for (const auto* output : {R"({"type":"text","value":$})", R"({"type":"error-json","value":[$]})",
                             R"({"type":"content","value":[{"type":"text","text":$}]})"}) {
    const auto id = std::to_string(list.size());
    list.push_back(sdk_call(id));
    list.push_back(sdk_result(id, with(output, text)));
  }
  const auto messages = sync(list, 8000, as_ai_sdk).at("messages");
  const auto output_at = [&](int index) {
    return messages.at(index).at("content").at(0).at("output");
  };
  CHECK_HAS(text_of(output_at(2).at("value")), "<preview");
  CAF_CHECK(output_at(4).at("type") == "error-text");
  CHECK_HAS(text_of(output_at(6).at("value").at(0).at("text")), "<preview");
}

CAF_TEST(a call without a result gets one) {
  const json::array list{sdk_turn("user", "Look"), sdk_call("a"), sdk_turn("user", "Stop")};
  CAF_CHECK(sync(list, 999, as_ai_sdk).at("messages").at(2).at("role") == "tool");
}

CAF_TEST(a cache mark moves with the client and stores nothing twice) {
  json::array list;
  for (int turn = 0; turn < 6; ++turn) {
    list.push_back(sdk_turn("user", std::to_string(turn)));
    auto marked = list;
    marked.back().as_object()["providerOptions"] =
        with(R"({"anthropic":{"cacheControl":{"type":"ephemeral"}}})");
    const auto sent = write_json(sync(marked, 9999, as_ai_sdk).at("messages"));
    CAF_CHECK_EQUAL(sent.find("cacheControl"), sent.rfind("cacheControl"));
    CHECK_HAS(sent, "cacheControl");
    list.push_back(sdk_turn("assistant", "yes"));
  }
  CAF_CHECK_EQUAL(history(as_ai_sdk).size(), 11U);
}

CAF_TEST(an image counts as one in the forms of both versions) {
  const auto data = "iVBORw0KGgoAAAANSUhEUgAAAjAAAAEYCAIA" + std::string(400'000, 'A');
  for (const auto& held : {json::value(data), with(R"({"type":"data","data":$})", data)}) {
    const json::array list(1, with(R"({"role":"user","content":[
        {"type":"file","mediaType":"image/png","data":$}]})",
                                   held));
    CAF_CHECK(sync(list, 2000, as_ai_sdk).at("messages").as_array().back() == list.front());
    CHECK_HAS(write_json(prompt(2000).at("messages")).substr(0, 200),
              "data:image/png;base64,iVBOR");
  }
}

CAF_TEST_FIXTURE_SCOPE_END()
