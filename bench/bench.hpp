#pragma once

#include "frontends/support.hpp"

#include <memactor/memactor.hpp>

#include <filesystem>

namespace memactor::bench {

using frontend::must;

/// Prints a figure beside its target. A miss makes the whole run exit with 1.
void judge(std::string_view what, double figure, double at_least);

/// A path in a folder that is removed when the run ends.
std::string fresh_path();

/// A folder of real input. Nothing, and a note that says so, if it is absent.
std::optional<std::filesystem::path> data_folder(std::string_view name);

std::vector<boost::json::value> read_json_lines(const std::filesystem::path& file);

double median(std::vector<double> values);
double seconds_for(const std::function<void()>& work);

void appends();
void conversations();
void recall();
void recall_with_models();
void tokens();
void vectors();

} // namespace memactor::bench
