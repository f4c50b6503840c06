#pragma once

#include "frontends/support.hpp"

#include <memactor/memactor.hpp>

#include <filesystem>

namespace memactor::bench {

using frontend::unwrap;

/// Prints a figure beside its target. A miss makes the whole run exit with 1.
void judge(std::string_view what, double figure, double at_least);
void judge_at_most(std::string_view what, double figure, double at_most);

/// A path in a folder that is removed when the run ends.
std::string fresh_path();

/// A folder of real input. Nothing, and a note that says so, if it is absent.
std::optional<std::filesystem::path> data_folder(std::string_view name);

std::vector<boost::json::value> read_json_lines(const std::filesystem::path& file);

double median(std::vector<double> values);
double seconds_for(const std::function<void()>& work);

/// Calls `work` with each number below `count`, all at once, and waits for them.
void on_threads(std::size_t count, const std::function<void(std::size_t)>& work);

/// Fails unless a contender did the work that it was timed for.
void require(bool holds, std::string_view what);

std::vector<std::string> strings_in(const boost::json::value& list);

// Figures for bench/peers, which sends the job and judges the reply.
boost::json::value measure_appends(const boost::json::value& job);
boost::json::value measure_background(const boost::json::value& job);
boost::json::value measure_bm25(const boost::json::value& job);
boost::json::value measure_sync(const boost::json::value& job);
boost::json::value list_stop_words(const boost::json::value& job);

void conversations();
void recall();
void recall_fit();
void recall_fit_models();
void recall_cross_check();
void recall_with_models();
void secrets();
void teams();
void tokens();
void vectors();

} // namespace memactor::bench
