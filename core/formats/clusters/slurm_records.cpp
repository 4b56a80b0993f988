#include "core/formats/clusters/slurm_records.h"

#include "core/formats/clusters/slurm.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::formats {

std::string_view SlurmRecord::operator[](std::string_view keys) const {
    for (const auto& [key, value] : pairs | std::views::reverse) {
        if (isOneOf(key, keys)) {
            return isOneOf(value, "(null) N/A n/a") ? std::string_view() : value;
        }
    }
    return {};
}

bool SlurmRecord::has(std::string_view keys) const {
    return std::ranges::any_of(pairs, [&](const auto& pair) { return isOneOf(pair.first, keys); });
}

std::optional<double> SlurmRecord::number(std::string_view keys) const {
    const std::string_view text = (*this)[keys];
    const std::optional<double> value = parseNumber(text);
    if (!text.empty() && value.value_or(-1) < 0) {
        refuse(keys, "a number of at least 0", "Correct it, or export the file again.");
    }
    return value;
}

void SlurmRecord::refuse(std::string_view keys, std::string_view kind, std::string remedy) const {
    throw InputError(fmt::format("{}: {} is not {}", keys.substr(0, keys.find(' ')), shown((*this)[keys]), kind),
                     std::move(remedy), where);
}

std::vector<SlurmRecord> sacctmgrRecords(const Source& source, std::string_view needed) {
    const std::string remedy = "Export it with sacctmgr -P, which writes a header and separates columns by '|'.";
    std::vector<std::string> headings;
    std::vector<SlurmRecord> records;
    for (Lines lines(source); const std::optional<std::string_view> line = lines.next();) {
        if (trim(*line).empty() || line->starts_with('#')) {
            continue;
        }
        const Location where = source.at(lines.number());
        const std::vector<std::string> cells = absl::StrSplit(std::string(*line), '|');
        if (headings.empty()) {
            headings = textsOf(cells, keyOf);
            if (std::ranges::none_of(headings, [&](const std::string& heading) { return isOneOf(heading, needed); })) {
                throw InputError(fmt::format("the header has no column '{}'", needed.substr(0, needed.find(' '))),
                                 remedy, where);
            }
            continue;
        }
        // The reason for a node's down-time is free text, which may hold the separator or a line break. scontrol
        // gives its first line as the reason, so the others are passed over.
        const std::size_t reason = std::ranges::find(headings, "reason") - headings.begin();
        if (cells.size() < headings.size() && !records.empty() && reason + 1 == headings.size()) {
            continue;
        }
        if (cells.size() < headings.size()) {
            throw InputError(
                fmt::format("the row has {} and the header {}", counted(cells.size(), "column"), headings.size()),
                remedy, where);
        }
        SlurmRecord& record = records.emplace_back(SlurmRecord{.where = where});
        const std::size_t surplus = cells.size() - headings.size();
        for (std::size_t i = 0; i < headings.size(); ++i) {
            const auto parts = std::span(cells).subspan(i > reason ? i + surplus : i, i == reason ? surplus + 1 : 1);
            record.pairs.emplace_back(headings[i], trim(fmt::format("{}", fmt::join(parts, "|"))));
        }
    }
    return records;
}

std::vector<SlurmRecord> scontrolRecords(const Source& source, std::string_view firstKey) {
    const std::string opening = fmt::format("{}=", firstKey);
    std::vector<SlurmRecord> records;
    bool open = false;
    for (Lines lines(source); const std::optional<std::string_view> line = lines.next();) {
        const std::string_view text = trim(*line);
        if (text.starts_with(opening)) {
            records.push_back({.where = source.at(lines.number())});
            open = true;
        } else if (const std::string_view key = text.substr(0, text.find('='));
                   text.empty() || isOneOf(key, "NodeName PartitionName ReservationName") || key.ends_with(' ')) {
            open = false;
        }
        for (auto& [key, value] : open ? slurmPairs(text) : SlurmPairs()) {
            // These come last, and what an operator wrote in them may look like keys.
            if (isOneOf(key, "reason comment extra")) {
                const std::size_t reason = key == "reason" ? text.find("Reason=") : std::string_view::npos;
                if (reason != std::string_view::npos) {
                    records.back().pairs.emplace_back(key, text.substr(text.find('=', reason) + 1));
                }
                break;
            }
            records.back().pairs.emplace_back(keyOf(key), std::move(value));
        }
    }
    return records;
}

std::optional<Duration> slurmTime(std::string_view text) {
    if (isOneOf(lower(text), "infinite unlimited -1")) {
        return forever;
    }
    const bool daysAndHours = text.contains('-') && !text.contains(':');
    return parseDuration(fmt::format("{}{}", text, allDigits(text) ? "m" : daysAndHours ? ":00" : ""));
}

bool saysNoRule(std::string_view value) {
    const std::string word = lower(value.substr(0, value.find(' ')));
    return word.empty() || word.ends_with("/none") ||
           isOneOf(word, "0 -1 00:00:00 no none off all infinite unlimited (null) n/a topology/default topology/flat");
}

} // namespace signalbox::formats
