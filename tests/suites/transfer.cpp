#define CAF_SUITE transfer

#include "frontends/transfer/export.hpp"
#include "frontends/transfer/import.hpp"
#include "tests/support/http_stub.hpp"
#include "tests/support/test.hpp"

using namespace memactor::frontend;

namespace {

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8U : unit & 0xFFU);
    bytes += static_cast<char>(big_endian ? unit & 0xFFU : unit >> 8U);
  }
  return bytes;
}

struct files : fixture {
  /// The error, or `ok`.
  std::string load(const std::string& bytes, const std::string& bank = "b", import_job job = {}) {
    job.paths.push_back(folder.write("in", bytes));
    job.bank = bank;
    try {
      import_files(memory(), job);
      return "ok";
    } catch (const failure& refused) {
      return refused.what();
    }
  }

  std::string exported(const std::string& bank) {
    std::string lines;
    export_items(memory(), {.bank = bank}, [&](std::string_view line) { lines += line; });
    return lines;
  }

  /// An export in which ids are places, and without what a new bank must give anew.
  std::string essence(const std::string& bank) {
    auto items = call("list", R"({"bank":$,"limit":1000,"include_superseded":true})", bank)
                     .at("items")
                     .as_array();
    const auto ids = pluck(items, "/id");
    for (auto& each : items) {
      for (const auto* field : {"id", "seq", "transaction", "committed_at"}) {
        each.as_object().erase(field);
      }
      for (const auto* field : {"derived_from", "links"}) {
        if (auto* references = each.as_object().if_contains(field)) {
          for (auto& id : references->as_array()) {
            id = std::ranges::find(ids, id) - ids.begin();
          }
        }
      }
    }
    return write_json(items);
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(transfer_tests, files)

CAF_TEST(files as people save them give the same items) {
  const std::string first =
      R"({"content":"Zürich, \"ja\"","trust":"verified","time":"2024-03-25T14:30:00Z","confidence":0.5,"tags":["a","b"]})";
  const std::string second = R"({"content":"two\nlines","pinned":true})";
  CAF_REQUIRE_EQUAL(load(first + "\n" + second + "\n", "clean"), "ok");
  const auto* wide =
      u"content\ttrust\ttime\tconfidence\ttags\tpinned\r\n\"Zürich, "
      u"\"\"ja\"\"\"\tVERIFIED\t3/25/2024 2:30 PM\t50%\ta|b\t\r\n\"two\r\nlines\"\t\t\t\t\tyes\r\n";
  const strings variants{
      "\xEF\xBB\xBF" + first + "\r\n\r\n  \r\n" + second,
      "[\n  " + first + ",\n  " + second + "\n]\n",
      R"({"Content":"Zürich, \"ja\"",
          "Trust":"Verified","timestamp":1711377000000,"confidence":"0.5","tags":"a, b","source":null})" +
          second,
      "content,trust,time,confidence,tags,pinned\n\"Zürich, \"\"ja\"\"\",verified,2024-03-25 "
      "14:30,0.5,\"a,b\",\n\"two\nlines\",,,,,true\n",
      "sep=;\r\nMy notes;;\r\n\r\n Content ;Trust "
      "Level;Date;Confidence;Tags;Pinned;;\r\n\"Z\xFCrich, \"\"ja\"\"\";Verified;25.03.2024 "
      "14:30;0,5;a,b;FALSE;;\r\n;;;;;;;\r\n\"two\r\nlines\";;;;;TRUE\r\n",
      "\xFF\xFE" + utf16(wide, false),
      "\xFE\xFF" + utf16(wide, true),
      utf16(wide, false)};
  for (std::size_t i = 0; i < variants.size(); ++i) {
    CAF_CHECK_EQUAL(load(variants[i], std::to_string(i)), "ok");
    CAF_CHECK_EQUAL(essence(std::to_string(i)), essence("clean"));
  }
}

CAF_TEST(common date spellings) {
  const auto read = [](std::string_view text) {
    return format_time(read_time(text, [] { return date_order::unknown; }));
  };
  for (const auto* text :
       {"2024-03-25T14:30:00Z", "2024-03-25 14:30", "2024/3/25 2:30 pm", "25/03/2024 14:30:00",
        "3/25/24 2:30 PM", "25.3.2024 14:30", "March 25, 2024 at 2:30 p.m.",
        "Mon, 25 Mar 2024 15:30:00 +0100", "25-Mar-24 14:30", "2:30 pm on 25th March, 2024",
        "2024-03-25T07:30:00-0700", "2024-03-25 10:30 EDT", "20240325T143000Z",
        "2024-03-25 14:30:00+00", "Mon Mar 25 14:30:00 UTC 2024", "1711377000", "1711377000000",
        "45376.6041666667"}) {
    CAF_CHECK_EQUAL(text + (" " + read(text)), text + std::string(" 2024-03-25T14:30:00Z"));
  }
  CAF_CHECK_EQUAL(read("20240325"), "2024-03-25T00:00:00Z");
  CAF_CHECK_EQUAL(read("2024-03-25 12:05 am"), "2024-03-25T00:05:00Z");
  for (const std::string text :
       {"soon", "2024-02-30", "2024", "2024-03-25 14:30 IST", "2024-03-25 25:00"}) {
    CHECK_HAS(load("content,time\nx," + text), "in:2: 'time'");
  }
}

CAF_TEST(a date that reads both ways needs evidence or an option) {
  CHECK_HAS(load("content,time\nx,01/02/2024\n"), "--date-order");
  load("content,time\nx,01/02/2024\n", "b", {.reading = {.dates = date_order::month_first}});
  load("content,time\nx,01/02/2024\ny,13/02/2024\n");
  CHECK_JSON(pluck(call("list").at("items"), "/time"),
             R"(["2024-01-02T00:00:00Z","2024-02-01T00:00:00Z","2024-02-13T00:00:00Z"])");
}

CAF_TEST(a bad row is named and nothing is imported) {
  settings.limits.request_bytes = 2000;
  const auto good = repeated("{\"content\":\"fine\"}\r\n", 200);
  const std::vector<std::pair<std::string, std::string>> cases{
      {good + R"({"content":"x","trust":"sure"})", "in:201: 'trust' must be one of"},
      {good + R"({"content":"x","confidence":7})", "in:201: 'confidence' must be from 0 to 1"},
      {good + R"({"content":"x","derived_from":["gone"]})", "in:201: this bank has no item 'gone'"},
      {good + R"({"contnet":"x"})", "in:201: unknown field 'contnet'; did you mean 'content'?"},
      {good + "{\"content\":\"x\n" + good, "in:201: invalid JSON"},
      {good + "{\"content\":\"\xFF\"}", "in:201: invalid UTF-8"},
      {good + R"({"content":")" + std::string(3000, 'x'),
       "in:201: the row is longer than the limit"},
      {"[" + good, "in:201: the file ends before its array is closed"},
      {"content,source\n\"a\nb\",x\nc,d,e\n", "in:4: cell 3 has no heading"},
      {"content,source\nfine,x\n\"open,x\n", "in:3: a quoted cell is never closed"},
      {"content,sensitivty\nx,restricted\n", "did you mean 'sensitivity'?"},
      {"name,age\nKim,41\n", "'content' column"}};
  for (const auto& [bytes, cause] : cases) {
    CHECK_HAS(load(bytes), cause);
  }
  CHECK_HAS(load("{]", "b", {.paths = {folder.write("good", good)}}), "in:1");
  CHECK_JSON(call("banks").at("banks"), "[]");
}

CAF_TEST(a wide table is cut into parts that each fit a request) {
  settings.limits.request_bytes = 100'000;
  std::string table = "content";
  for (int column = 0; column < 50; ++column) {
    table += fmt::format(",a rather long heading {}", column);
  }
  CAF_CHECK_EQUAL(load(table + '\n' + repeated('x' + repeated(",1", 50) + '\n', 500)), "ok");
  CHECK_JSON(call("status").at("items"), "500");
}

CAF_TEST(an expiry in any century is compared rightly) {
  strings kept;
  json::array items;
  for (int year = 1; year < 10'000; year += 250) {
    const auto time = fmt::format("{:04}-01-01T00:00:00Z", year);
    items.push_back(with(R"({"content":$,"token_estimate":2,"expires_at":$})", time, time));
    if (year > 2100) {
      kept.push_back(time);
    }
  }
  CAF_CHECK_EQUAL(load(write_json(with(R"({"total_tokens":2,"items":$})", items))), "ok");
  CHECK_JSON(listed(), write_json(as_json(kept)));
}

CAF_TEST(an interrupted import is rolled back) {
  settings.limits.request_bytes = 20'000;
  CHECK_HAS(load(repeated("{\"content\":\"fine\"}\n", 20'000), "b",
                 {.progress = [](double share) { return share < 0.8; }}),
            "interrupted");
  CAF_CHECK(call("status").at("seq") != 0);
  CHECK_JSON(listed(), "[]");
}

CAF_TEST(an interrupted import with a key is finished by its repeat) {
  settings.limits.request_bytes = 20'000;
  const auto rows = repeated("{\"content\":\"fine\"}\n", 20'000);
  CHECK_HAS(
      load(rows, "b", {.call = {.key = "k"}, .progress = [](double share) { return share < 0.8; }}),
      "same key");
  CAF_CHECK_EQUAL(load(rows, "b", {.call = {.key = "k"}}), "ok");
  CHECK_JSON(call("status").at("items"), "20000");
}

CAF_TEST(a key tells files of one name apart) {
  std::filesystem::create_directory(folder.path("old.jsonl_parts"));
  const import_job job{.paths = {folder.write("old.jsonl_parts/in", "content\nfirst\n")},
                       .call = {.key = "k"}};
  for (int run = 0; run < 2; ++run) {
    CAF_CHECK_EQUAL(load("content\nsecond\n", "b", job), "ok");
    CHECK_JSON(call("status").at("items"), "2");
  }
}

CAF_TEST(a failed import says what may have been stored) {
  CHECK_HAS(load("content,trust\nx,sure\n", "b", {.call = {.key = "k"}}), "nothing was imported");
  http_stub proxy({http_stub::reply(502, "")});
  config remote;
  remote.store = proxy.url;
  const auto ending = [&](const call_options& options) -> std::string {
    try {
      import_files(must(runtime::open(remote)),
                   {.paths = {folder.write("b", "content\nx\n")}, .call = options});
      return "ok";
    } catch (const failure& refused) {
      return refused.what();
    }
  };
  CHECK_HAS(ending({}), "the last part sent to 'b' may have been stored");
  CHECK_HAS(ending({.key = "k"}), "run it again with the same key");
}

CAF_TEST(an export does not revive a replaced value) {
  call("set_fact", R"({"subject":"Kim","name":"city","value":"Oslo"})");
  call("forget", R"({"ids":[$]})",
       call("set_fact", R"({"subject":"Kim","name":"city","value":"Rome"})").at("id"));
  CAF_CHECK_EQUAL(exported("b"), "");
}

CAF_TEST(transcripts import in each format and their summaries survive an export) {
  const auto long_text = repeated("Some words that fill the turn. ", 20);
  const std::vector<std::pair<std::string, json::value>> transcripts{
      {"openai",
       with(
           R"({"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":$},{"role":"assistant","content":"Hi"}]})",
           long_text)},
      {"anthropic",
       with(R"({"model":"m","system":"Be brief.","messages":[{"role":"user","content":"Hi"}]})")},
      {"gemini", with(R"({"contents":[{"role":"user","parts":[{"text":"Hi"}]}]})")},
      {"openai_responses",
       with(R"({"input":[{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}]})")}};
  for (const auto& [format, row] : transcripts) {
    CAF_CHECK_EQUAL(load(write_json(row), format), "ok");
    CAF_CHECK(
        call("history", R"({"bank":$,"session":"in","format":$})", format, format).at("messages") ==
        (row.as_object().end() - 1)->value());
  }
  CAF_CHECK_EQUAL(
      call("compact", R"({"bank":"openai","budget":200})").at("summaries").as_array().size(), 1U);
  CAF_CHECK_EQUAL(load(exported("openai"), "again"), "ok");
  CAF_CHECK_EQUAL(essence("again"), essence("openai"));
}

CAF_TEST(other columns become metadata) {
  load(",text,Ticket No,comment,name\n0,hello,7,c,n\n```\n");
  CHECK_JSON(pluck(call("list").at("items"), "/metadata"),
             R"([{"Ticket No":"7","comment":"c","name":"n"}])");
}

CAF_TEST(an export imports again to the same items) {
  settings.limits.request_bytes = 4000;
  call("grant", R"({"grantee":"ann","role":"write"})");
  const auto root = note(
      " root ",
      R"({"session":"old","trust":"verified","metadata":{"n":0.1},"vector":[0.3],"expires_at":1900000000})");
  call("close_session", R"({"session":"old"})");
  for (int i = 0; i < 20; ++i) {
    call(
        "append",
        R"({"agent":"ann","items":[{"content":{"n":$},"session":"s","derived_from":[$],"tags":["t"]}]})",
        i, root);
  }
  call("pin", R"({"ids":[$]})", root);
  const auto old = call("set_fact", R"({"subject":"Kim","name":"city","value":"Oslo"})").at("id");
  advance(1h);
  call("set_fact", R"({"subject":"Kim","name":"city","value":{"in":"Rome"},"links":[$]})", old);
  CAF_CHECK_EQUAL(load(exported("b"), "again"), "ok");
  CAF_CHECK_EQUAL(essence("again"), essence("b"));
}

CAF_TEST_FIXTURE_SCOPE_END()
