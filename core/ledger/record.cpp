#include "core/ledger/record.hpp"

namespace memactor::detail {
namespace {

constexpr std::uint64_t header_version = 1;

// Both halves are lists of tagged fields that leave defaults out. The tags are stored.
enum class header_tag : std::uint8_t {
  end,
  expires_at,
  session,
  anchor,
  version,
  valid_from,
  refs,
  key,
  copied_from,
  quote,
  predecessor,
  lease_ends,
  step,
  prompt,
};

enum class payload_tag : std::uint8_t {
  author = 1,
  cycle,
  request_digest,
  text,
  text_is_object,
  source,
  session,
  tag,
  metadata,
  time,
  confidence,
  pinned,
  tokens,
  counter,
  vector,
  subject,
  name,
  link,
  detail,
  traits,
  fingerprint,
  call,
};

template <class Tag>
byte_writer& tagged(byte_writer& out, Tag tag) {
  out.number(static_cast<std::uint64_t>(tag));
  return out;
}

template <class Tag>
void put(byte_writer& out, Tag tag, std::uint64_t number) {
  if (number != 0) {
    tagged(out, tag).number(number);
  }
}

void put(byte_writer& out, payload_tag tag, std::string_view text) {
  if (!text.empty()) {
    tagged(out, tag).text(text);
  }
}

std::uint32_t read_u32(byte_reader& in) { return byte_reader::narrow<std::uint32_t>(in.number()); }
timestamp read_time(byte_reader& in) { return from_micros(unzigzag(in.number())); }

std::vector<seq_t> read_refs(byte_reader& in, seq_t own_seq) {
  std::vector<seq_t> refs;
  std::uint64_t seq = 0;
  for (auto count = in.number(); count > 0; --count) {
    const auto step = read_u32(in);
    seq += step;
    if (step == 0 || seq >= own_seq) {
      byte_reader::malformed();
    }
    refs.push_back(static_cast<seq_t>(seq));
  }
  return refs;
}

std::string write_payload(const payload& body) {
  using enum payload_tag;
  byte_writer out;
  out.reserve(128 + body.text.size() + body.metadata.size() + body.detail.size());
  out.raw(body.salt);
  put(out, author, body.author);
  put(out, cycle, body.cycle);
  put(out, request_digest, body.request_digest);
  put(out, text, body.text);
  put(out, text_is_object, body.text_is_object ? 1 : 0);
  put(out, source, body.source);
  put(out, session, body.session);
  for (const auto& each : body.tags) {
    put(out, tag, each);
  }
  put(out, metadata, body.metadata);
  // Always written, so that no payload is all zeros.
  tagged(out, time).number(zigzag(to_micros(body.time)));
  if (body.confidence != 1) {
    tagged(out, confidence).fixed(body.confidence);
  }
  put(out, pinned, body.pinned ? 1 : 0);
  put(out, tokens, body.tokens);
  put(out, counter, body.counter);
  put(out, vector, bytes_of(std::span(body.vector)));
  put(out, subject, body.subject);
  put(out, name, body.name);
  for (const auto each : body.links) {
    put(out, link, each);
  }
  put(out, detail, body.detail);
  put(out, traits, body.traits);
  put(out, fingerprint, body.fingerprint);
  if (!body.call.op.empty()) {
    tagged(out, call).fixed(body.call.id);
    out.text(body.call.op);
    out.text(body.call.trace_id);
    out.number(body.call.elapsed_micros);
  }
  return out.take();
}

payload read_payload(std::string_view bytes) {
  using enum payload_tag;
  byte_reader in(bytes);
  payload body;
  body.salt = in.raw(salt_bytes);
  while (!in.done()) {
    switch (byte_reader::narrow(in.number(), call)) {
    case author: body.author = in.text(); break;
    case cycle: body.cycle = in.text(); break;
    case request_digest: body.request_digest = in.text(); break;
    case text: body.text = in.text(); break;
    case text_is_object: body.text_is_object = in.number() != 0; break;
    case source: body.source = in.text(); break;
    case session: body.session = in.text(); break;
    case tag: body.tags.emplace_back(in.text()); break;
    case metadata: body.metadata = in.text(); break;
    case time: body.time = read_time(in); break;
    case confidence: body.confidence = in.fixed<double>(); break;
    case pinned: body.pinned = in.number() != 0; break;
    case tokens: body.tokens = read_u32(in); break;
    case counter: body.counter = read_u32(in); break;
    case vector: body.vector = in.array<float>(); break;
    case subject: body.subject = in.text(); break;
    case name: body.name = in.text(); break;
    case link: body.links.push_back(read_u32(in)); break;
    case detail: body.detail = in.text(); break;
    case traits: body.traits = read_u32(in); break;
    case fingerprint: body.fingerprint = in.number(); break;
    case call:
      body.call = {in.fixed<std::uint64_t>(), std::string(in.text()), std::string(in.text()),
                   in.number()};
      break;
    default: byte_reader::malformed();
    }
  }
  return body;
}

} // namespace

std::string_view to_string(record_type type) {
  constexpr std::array words{
      "note",        "message",       "fact",          "summary",   "event",
      "pin",         "unpin",         "promote",       "supersede", "expire",
      "stale",       "close_session", "clear_working", "prompt",    "rollback",
      "forget",      "forget",        "grant",         "revoke",    "claim",
      "renew_claim", "release_claim", "done",          "lapse",     "trace"};
  return words.at(static_cast<std::size_t>(type));
}

void write_header(byte_writer& out, const header& head) {
  using enum header_tag;
  out.number(header_version);
  out.number(static_cast<std::uint64_t>(head.type));
  out.number(head.seq);
  out.number(head.seq - head.transaction);
  out.number(zigzag(to_micros(head.committed_at)));
  out.number(static_cast<std::uint64_t>(head.trust));
  out.number(static_cast<std::uint64_t>(head.sensitivity));
  out.number(head.payload_size);
  if (head.expires_at != never) {
    tagged(out, expires_at).number(zigzag(to_micros(head.expires_at)));
  }
  put(out, session, head.session);
  put(out, anchor, head.anchor);
  put(out, version, head.version);
  put(out, valid_from, zigzag(to_micros(head.valid_from)));
  put(out, refs, head.refs.size());
  seq_t previous = 0;
  for (const auto ref : head.refs) {
    out.number(ref - std::exchange(previous, ref));
  }
  if (head.key) {
    tagged(out, key).fixed(*head.key);
  }
  if (head.copied_from.bank != 0) {
    tagged(out, copied_from).number(head.copied_from.bank);
    out.number(head.copied_from.seq);
  }
  for (const auto& original : head.quotes) {
    tagged(out, quote).number(original.bank);
    out.number(original.seq);
  }
  if (head.follows_as != succession::none) {
    tagged(out, predecessor).number(static_cast<std::uint64_t>(head.follows_as));
    out.number(head.predecessor);
  }
  put(out, lease_ends, zigzag(to_micros(head.lease_ends)));
  put(out, step, head.step);
  if (!head.prompt.empty()) {
    tagged(out, prompt).text(head.prompt);
  }
  tagged(out, end);
}

header read_header(byte_reader& in) {
  using enum header_tag;
  if (const auto found = in.number(); found != header_version) {
    fail(error_code::corrupt, "its header has the unknown version {}", found);
  }
  header head;
  head.type = byte_reader::narrow(in.number(), record_type::trace);
  head.seq = byte_reader::narrow(in.number(), max_seq);
  if (head.seq == 0) {
    byte_reader::malformed();
  }
  head.transaction = head.seq - byte_reader::narrow(in.number(), head.seq - 1);
  head.committed_at = read_time(in);
  head.trust = byte_reader::narrow(in.number(), trust_level::verified);
  head.sensitivity = byte_reader::narrow(in.number(), sensitivity_level::restricted);
  head.payload_size = in.number();
  for (;;) {
    switch (byte_reader::narrow(in.number(), prompt)) {
    case end:
      if (is_about_claim(head.type) && head.refs.size() != 1) {
        byte_reader::malformed();
      }
      return head;
    case lease_ends: head.lease_ends = read_time(in); break;
    case step: head.step = read_u32(in); break;
    case prompt: head.prompt = in.text(); break;
    case expires_at: head.expires_at = read_time(in); break;
    case session: head.session = byte_reader::narrow(in.number(), head.seq); break;
    case anchor: head.anchor = byte_reader::narrow(in.number(), head.seq); break;
    case version: head.version = read_u32(in); break;
    case valid_from: head.valid_from = read_time(in); break;
    case refs: head.refs = read_refs(in, head.seq); break;
    case key: head.key = in.fixed<request_key>(); break;
    case copied_from: head.copied_from = {in.number(), read_u32(in)}; break;
    case quote: head.quotes.push_back({in.number(), read_u32(in)}); break;
    case predecessor:
      head.follows_as = byte_reader::narrow(in.number(), succession::gap);
      head.predecessor = byte_reader::narrow(in.number(), head.seq - 1);
      if (head.predecessor == 0 && head.follows_as != succession::gap) {
        byte_reader::malformed();
      }
      break;
    }
  }
}

stored_record seal(record& unsealed, const digest& previous) {
  auto body = write_payload(unsealed.body.value());
  unsealed.head.payload_size = body.size();
  unsealed.head.payload_digest = sha256({body});
  byte_writer out;
  out.reserve(96);
  write_header(out, unsealed.head);
  out.fixed(unsealed.head.payload_digest);
  unsealed.hash = sha256({bytes_of(previous), out.bytes()});
  return {unsealed.head.seq, out.take(), std::move(body), unsealed.hash};
}

record unseal(const stored_record& stored) {
  try {
    byte_reader in(stored.header);
    record opened{read_header(in), std::nullopt, stored.hash};
    opened.head.payload_digest = in.fixed<digest>();
    if (!in.done() || opened.head.seq != stored.seq) {
      fail(error_code::corrupt, "its header is not the one that belongs there");
    }
    if (!is_blank_payload(stored.payload)) {
      if (sha256({stored.payload}) != opened.head.payload_digest) {
        fail(error_code::corrupt, "its payload does not match the digest in its header");
      }
      opened.body = read_payload(stored.payload);
    }
    return opened;
  } catch (const failure& cause) {
    fail(error_code::corrupt, "record {} is damaged: {}", stored.seq, cause.what());
  }
}

void check_link(const stored_record& stored, seq_t expected_seq, const digest& previous) {
  if (stored.seq != expected_seq) {
    fail(error_code::corrupt, "record {} is missing", expected_seq);
  }
  if (sha256({bytes_of(previous), stored.header}) != stored.hash) {
    fail(error_code::corrupt,
         "record {} is damaged: its hash does not match its header and the record before it",
         stored.seq);
  }
}

bool is_blank_payload(std::string_view bytes) {
  return bytes.find_first_not_of('\0') == std::string_view::npos;
}

digest genesis_hash(bank_id bank, std::string_view salted_name) {
  byte_writer id;
  id.fixed(bank);
  return sha256({"memactor bank", id.bytes(), salted_name});
}

} // namespace memactor::detail
