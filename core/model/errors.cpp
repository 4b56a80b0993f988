#include "core/model/errors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace signalbox {
namespace {

std::string errorText(const std::string& cause, const std::string& remedy, const Location& where) {
    std::string text = where.file;
    if (where.line > 0) {
        text += fmt::format("{}{}", text.empty() ? "line " : ":", where.line);
    }
    return fmt::format("{}{}{}.{}{}", text, text.empty() ? "" : ": ", cause, remedy.empty() ? "" : " ", remedy);
}

/// Levenshtein distance, ignoring case.
std::size_t editDistance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const unsigned char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j - 1]));
            const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row.back();
}

} // namespace

InputError::InputError(std::string cause, std::string remedy, Location where)
    : std::runtime_error(errorText(cause, remedy, where)), cause_(std::move(cause)), remedy_(std::move(remedy)),
      where_(std::move(where)) {}

std::string suggestNames(std::string_view unknown, std::span<const std::string> known) {
    constexpr std::size_t mostSuggested = 3;
    constexpr std::size_t mostListed = 30;
    constexpr std::size_t longestCompared = 100;
    unknown = unknown.substr(0, longestCompared);

    std::vector<std::pair<std::size_t, std::string_view>> ranked;
    for (const std::string& name : known) {
        const std::size_t distance = editDistance(unknown, std::string_view(name).substr(0, longestCompared));
        const bool overlaps =
            std::min(unknown.size(), name.size()) >= 3 && (name.contains(unknown) || unknown.contains(name));
        if (overlaps || distance <= std::max<std::size_t>(2, unknown.size() / 3)) {
            ranked.emplace_back(distance, name);
        }
    }
    if (ranked.empty()) {
        if (known.empty()) {
            return "None is defined.";
        }
        return fmt::format("Choose from: {}{}.", fmt::join(known.first(std::min(known.size(), mostListed)), ", "),
                           known.size() > mostListed ? " and others" : "");
    }
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
    std::vector<std::string_view> near;
    for (std::size_t i = 0; i < std::min(ranked.size(), mostSuggested); ++i) {
        near.push_back(ranked[i].second);
    }
    return fmt::format("Did you mean '{}'?", fmt::join(near, "' or '"));
}

} // namespace signalbox
