#include <memactor/actors.hpp>

#include <caf/actor_system_config.hpp>

namespace memactor {
namespace {

namespace mp = boost::mp11;

#define MEMACTOR_REPLY(op) , op##_reply
/// Several operations share a type of reply, which must have one name.
using reply_types =
    mp::mp_unique<mp::mp_rest<mp::mp_list<void MEMACTOR_OPERATIONS(MEMACTOR_REPLY)>>>;

template <class T>
std::string title_of() {
  return std::string(json_schema<T>().at("title").as_string());
}

template <class... Messages, class... Replies>
void add_all(caf::actor_system_config& settings, mp::mp_list<Messages...>,
             mp::mp_list<Replies...>) {
  (settings.add_message_type<Messages>("memactor::" + title_of<Messages>()), ...);
  (settings.add_message_type<result<Replies>>("memactor::result<" + title_of<Replies>() + ">"),
   ...);
}

} // namespace

void add_message_types(caf::actor_system_config& settings) {
  add_all(settings, detail::plain_messages(), reply_types());
  settings.add_message_type<memory_actor>("memactor::memory_actor");
  settings.add_message_type<trace_subscriber>("memactor::trace_subscriber");
  settings.add_message_type<watch_subscriber>("memactor::watch_subscriber");
}

} // namespace memactor
