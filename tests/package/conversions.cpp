// What converts to an item's content, and what `to_json` takes.

#include <memactor/memactor.hpp>

#include <boost/json/value_from.hpp>

struct my_struct {
  int number = 0;
};

int main() {
#ifdef OWN_STRUCT
  memactor::to_json(my_struct());
#endif
  const std::map<std::string, int> counts{{"apples", 3}};
  const memactor::append_request request{.bank = "b",
                                         .items = {{std::string_view("a view")},
                                                   {boost::json::value_from(counts)},
                                                   {boost::json::value("text")},
                                                   {boost::json::value_from(std::vector{1, 2})}}};
  boost::json::array contents;
  for (const auto& each : request.items) {
    contents.push_back(memactor::to_json(each.content));
  }
  return memactor::write_json(contents) == R"(["a view",{"apples":3},"text","[1,2]"])" ? 0 : 1;
}
