#pragma once

// The typed actors, each with all the messages that it takes. These never leave the process. The
// actors that face a user's actors and other nodes are in gateway/ and cluster/link_system.cpp.

#include "messages/caf.hpp"
#include "messages/compressor.hpp"
#include "messages/conversation.hpp"
#include "messages/directory.hpp"
#include "messages/extractor.hpp"
#include "messages/indexer.hpp"
#include "messages/ledger.hpp"
#include "messages/log_reader.hpp"
#include "messages/model_worker.hpp"
#include "messages/retriever.hpp"
#include "messages/sweeper.hpp"
#include "messages/tiers.hpp"
#include "messages/trace_bus.hpp"
#include "messages/writer.hpp"

namespace memactor::detail {

using directory_actor = protocol<ledger_started, live_banks_request, retire>;
using ledger_actor = protocol<write_request, view_request, process_queue, poll_store, retire>;
using working_actor = protocol<working_request>;
using session_actor = protocol<session_request>;
using semantic_actor = protocol<semantic_request>;
using log_reader_actor =
    protocol<head_request, replay_request, wake_request, glance_request, retire>;
using writer_actor = protocol<commit_request, upkeep_request, process_queue, retire>;
using retriever_actor = protocol<query_request, retire>;
using conversation_actor =
    protocol<store_messages_request, prompt_request, turn_request, drop_conversations, retire>;
using compressor_actor = protocol<fold_request, retire>;
using sweeper_actor =
    protocol<sweep_bank_request, purge_request, session_files_request, lease_due, tick, retire>;
using extractor_actor =
    protocol<extract_request, update_facts_request, update_idle_facts_request, retire>;
using indexer_actor = protocol<index_bank, reindex_bank_request, retire>;
using model_worker_actor = protocol<summarise_request, embed_request, rerank_request,
                                    answer_request, propose_facts_request, probe_request, retire>;
using trace_bus_actor = protocol<trace_notice, trace_join, trace_leave, retire>;

template <class Actor, class Message>
inline constexpr bool is_in_protocol =
    boost::mp11::mp_contains<Actor, signature_of<Message>>::value;

template <class Message, class... Actors>
inline constexpr bool is_in_any_protocol = (is_in_protocol<Actors, Message> || ...);

template <class Message>
concept local_message =
    is_in_any_protocol<Message, directory_actor, ledger_actor, working_actor, session_actor,
                       semantic_actor, log_reader_actor, writer_actor, retriever_actor,
                       conversation_actor, compressor_actor, sweeper_actor, extractor_actor,
                       indexer_actor, model_worker_actor, trace_bus_actor>;

} // namespace memactor::detail

// CAF wants to be told of each message type that cannot be serialised.
template <memactor::detail::local_message Message>
struct caf::allowed_unsafe_message_type<Message> : std::true_type {};
template <class Reply>
struct caf::allowed_unsafe_message_type<memactor::detail::response<Reply>> : std::true_type {};
