#include "core/model/job_options.h"

#include "core/model/quantities.h"

#include <array>

namespace signalbox {
namespace {

constexpr std::array<std::pair<std::string_view, std::string JobOptions::*>, 4> textOptions{{
    {"account", &JobOptions::account},
    {"qos", &JobOptions::qos},
    {"constraint", &JobOptions::constraint},
    {"reservation", &JobOptions::reservation},
}};
constexpr std::string_view exclusiveOption = "exclusive";
constexpr std::string_view askedCpusOption = "asked_cpus";

} // namespace

JobOptions jobOptionsOf(const TaskDetail& detail) {
    JobOptions options;
    for (const auto& [heading, text] : detail.columns) {
        for (const auto& [name, member] : textOptions) {
            if (heading == name) {
                options.*member = text;
            }
        }
        if (heading == exclusiveOption) {
            options.exclusive = parseFlag(text).value_or(false);
        } else if (heading == askedCpusOption) {
            options.askedCpus = static_cast<std::uint32_t>(std::clamp(parseNumber(text).value_or(0), 0.0, 1e9));
        }
    }
    return options;
}

std::shared_ptr<const TaskDetail> detailWith(const JobOptions& options) {
    TaskDetail detail;
    for (const auto& [name, member] : textOptions) {
        if (!(options.*member).empty()) {
            detail.columns.emplace_back(name, options.*member);
        }
    }
    if (options.exclusive) {
        detail.columns.emplace_back(exclusiveOption, "true");
    }
    if (options.askedCpus > 0) {
        detail.columns.emplace_back(askedCpusOption, std::to_string(options.askedCpus));
    }
    return detail.columns.empty() ? nullptr : std::make_shared<TaskDetail>(std::move(detail));
}

bool satisfiesConstraint(std::span<const std::string> features, std::string_view constraint) {
    struct Group {
        bool value = true;
        bool byAnd = true; ///< How the next term joins it.

        void join(bool term) { value = byAnd ? value && term : value || term; }
    };
    const bool countsNodes = constraint.contains('*');
    std::vector<Group> open(1);
    const auto close = [&] {
        const bool value = open.back().value;
        open.pop_back();
        open.back().join(value);
    };
    while (!constraint.empty()) {
        const std::size_t length = std::min(constraint.find_first_of("&,|()[] "), constraint.size());
        const char first = constraint.front();
        if (length > 0) {
            const std::string_view term = constraint.substr(0, length);
            open.back().join(std::ranges::count(features, term.substr(0, term.find('*'))) > 0);
        } else if (first == '(' || first == '[') {
            open.emplace_back();
        } else if ((first == ')' || first == ']') && open.size() > 1) {
            close();
        } else if (first != ' ') {
            open.back().byAnd = first != '|' && !countsNodes;
        }
        constraint.remove_prefix(std::max<std::size_t>(length, 1));
    }
    while (open.size() > 1) {
        close();
    }
    return open.back().value;
}

} // namespace signalbox
