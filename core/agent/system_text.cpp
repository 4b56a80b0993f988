#include "core/agent/system_text.h"

#include "core/posix/posix.h"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <sstream>

namespace signalbox::agent {

std::string readProc(std::string_view file) {
    const char* standIn = std::getenv("SIGNALBOX_PROC");
    return posix::readWhole(std::filesystem::path(standIn != nullptr ? standIn : "/proc") / file);
}

std::optional<std::uint64_t> findNumber(std::string_view text, std::string_view label) {
    std::size_t at = text.find(label);
    while (at != std::string_view::npos && at > 0 && text[at - 1] != '\n') {
        at = text.find(label, at + 1);
    }
    if (at == std::string_view::npos) {
        return std::nullopt;
    }
    at = std::min(text.find_first_not_of(" \t", at + label.size()), text.size());
    std::uint64_t number = 0;
    const bool read = std::from_chars(text.data() + at, text.data() + text.size(), number).ec == std::errc();
    return read ? std::optional(number) : std::nullopt;
}

std::vector<std::vector<std::string>> readTable(const std::string& text) {
    std::vector<std::vector<std::string>> rows;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        std::ranges::replace(line, ':', ' ');
        std::istringstream words(line);
        rows.emplace_back(std::istream_iterator<std::string>(words), std::istream_iterator<std::string>());
    }
    return rows;
}

std::uint64_t sumOf(const std::vector<std::string>& row, std::initializer_list<std::size_t> columns) {
    std::uint64_t sum = 0;
    for (const std::size_t column : columns) {
        sum += column < row.size() ? numberAfter(row[column], "") : 0;
    }
    return sum;
}

std::vector<std::optional<std::uint64_t>> gpuPercentages(const std::string& answer) {
    std::vector<std::optional<std::uint64_t>> percentages;
    for (const std::vector<std::string>& row : readTable(answer)) {
        if (row.size() == 1 && row[0].find_first_not_of("0123456789") == std::string::npos) {
            percentages.emplace_back(sumOf(row, {0}));
        } else if (!row.empty() && (row[0] == "N/A" || (row[0].starts_with('[') && row.back().ends_with(']')))) {
            percentages.emplace_back();
        }
    }
    return percentages;
}

} // namespace signalbox::agent
