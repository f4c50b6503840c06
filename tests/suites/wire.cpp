#define CAF_SUITE wire

#include "tests/support/chat.hpp"

#include <fstream>

CAF_TEST_FIXTURE_SCOPE(wire_tests, chat)

CAF_TEST(every recorded request round trips and gives valid prompts in every format) {
  int requests = 0;
  for (const auto& [file, format] :
       {std::pair("anthropic.jsonl", "anthropic"), std::pair("openai-chat.jsonl", "openai")}) {
    std::ifstream lines(data_folder("provider-wire") / file);
    for (std::string line; std::getline(lines, line);) {
      auto request = must(parse_json(line)).as_object();
      request.emplace("system", nullptr);
      const auto session = std::to_string(++requests);
      const auto options = [&](std::string_view asked) {
        return write_json(with(R"({"session":$,"format":$})", session, asked));
      };
      call("add_messages", R"({"session":$,"format":$,"system":$,"messages":$})", session, format,
           request["system"], request["messages"]);
      auto back = in_session("history", {}, options(format));
      CAF_CHECK(write_json(back["messages"]) == write_json(request["messages"]) &&
                back["system"] == request["system"]);
      for (const auto& asked : all_formats) {
        prompt(200'000, options(asked));
      }
      CHECK_JSON(sync(request["messages"].as_array(), 200'000, options(format)).at("ids"), "[]");
    }
  }
  CAF_CHECK_EQUAL(requests, 162);
}

CAF_TEST_FIXTURE_SCOPE_END()
