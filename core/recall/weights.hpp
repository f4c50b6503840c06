#pragma once

// The weights of the ranking. `./dev bench recall-fit` fits them on the tuning parts of several
// data sets together, and docs/benchmarks.md has the figures for the other parts.

namespace memactor::detail {

struct ranking_weights {
  /// BM25's `b`: how far an item's length counts against its matches.
  double length_penalty = 0.72;
  /// For a word such as "discuss", which is more often about the asking than about the subject.
  double conversing = 0.3;
  /// The gain for a name in a long message, most of whose other words are said in passing.
  double names = 1.5;

  /// What a turn gets of the words of the turn before it, of the one after it, and of a question
  /// just before it. Turns further off get less.
  double share_forward = 0.63;
  double share_back = 0.3;
  double share_to_answer = 0.7;
  /// What a user's message and the assistant's reply to it get of each other's words.
  double share_in_exchange = 0.22;
  /// The next exchange may be about anything, so a message lends less to one outside its own.
  double across_exchanges = 0.72;
  /// A borrowed word that the turn has already says less than one that it lacks.
  double echo = 0.4;

  /// For the words of the whole session. `session_saturation` matches of a word earn half of its
  /// weight, and the penalty is BM25's `b` for sessions.
  double session = 0.4;
  double session_saturation = 2;
  double session_length_penalty = 0.9;
  /// The same for the stretch around a turn, in which a word `stretch_turns` away counts half.
  double stretch = 0.73;
  double stretch_saturation = 2;
  double stretch_turns = 6;
  /// More for the stretch in a session of many subjects, where the whole says little. A session of
  /// `long_session_turns` gets half of it.
  double long_stretch = 3;
  double long_session_turns = 200;
  /// What a turn loses for each better one of its session, since evidence is often in several.
  double crowding = 0.02;

  /// The gain for a source that the question names.
  double source = 1.08;
  double phrases = 0.1;
  double feedback = 0.35;

  /// In a dialogue of notes: the loss for asking, and the gain for opening a session.
  double asking = 0.1;
  double opening = 0.15;
  /// The gain for being the user's own words.
  double user = 0.1;

  /// What falling within a named time gives by itself, if the question has one other word. It
  /// shrinks with the square of their number. `time` is the gain that it brings to the rest.
  double time_alone = 3.4;
  double time = 1.5;
  /// A long message carries a conversation on, and so mostly bears on what was said lately. The
  /// newest turns gain this over old ones, and those `recent_days` older half of it. A query of
  /// `long_query_words` gets half of either, and a short question next to none.
  double recent = 1.2;
  double recent_days = 15;
  double long_query_words = 12;

  /// What the most alike item gets from an embedder, the power with which that falls for the rest,
  /// and the share that the turns around each get.
  double vectors = 0.33;
  double vector_power = 2.7;
  double vector_share = 0.45;
  /// For the likeness of a whole session, and for that of a stretch in a long one.
  double vector_session = 0.4;
  double vector_stretch = 5;

  /// The same three for a reranker, as shares of the best relevance so far. It is right about its
  /// favourites far more often than about the order of the rest.
  double reranker = 0.6;
  double reranker_power = 5.4;
  double reranker_share = 0.2;
};

} // namespace memactor::detail
