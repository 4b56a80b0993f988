#include "core/formats/output_index.h"

#include "core/model/globs.h"

#include <algorithm>
#include <utility>

namespace signalbox::formats {
namespace {

std::string_view stemOf(std::string_view path) {
    return path.substr(0, path.find_first_of(wildcards));
}

bool namesOverlap(std::string_view first, std::string_view second) {
    if (!isGlob(first) || !isGlob(second)) {
        const auto [pattern, name] = isGlob(first) ? std::pair(first, second) : std::pair(second, first);
        return isGlob(pattern) ? globMatches(std::string(pattern), std::string(name)) : pattern == name;
    }
    // Of two patterns, only the fixed ends are compared.
    const auto tailOf = [](std::string_view glob) { return glob.substr(glob.find_last_of("*?[]") + 1); };
    return (stemOf(first).starts_with(stemOf(second)) || stemOf(second).starts_with(stemOf(first))) &&
           (tailOf(first).ends_with(tailOf(second)) || tailOf(second).ends_with(tailOf(first)));
}

} // namespace

bool pathsOverlap(std::string_view first, std::string_view second) {
    if (first.starts_with('/') != second.starts_with('/')) {
        return false;
    }
    const auto takeName = [](std::string_view& path) {
        const std::string_view name = path.substr(0, path.find('/'));
        path.remove_prefix(std::min(name.size() + 1, path.size()));
        return name;
    };
    while (!first.empty() && !second.empty()) {
        if (!namesOverlap(takeName(first), takeName(second))) {
            return false;
        }
    }
    return true;
}

OutputIndex::Writers& OutputIndex::operator[](const std::string& output) {
    return byStem_[std::string(stemOf(output))][output];
}

void OutputIndex::find(const std::string& path,
                       const std::function<void(const std::string&, const Writers&)>& take) const {
    const auto offer = [&](const std::map<std::string, Writers>& outputs) {
        for (const auto& [output, writers] : outputs) {
            if (!writers.empty() && pathsOverlap(path, output)) {
                take(output, writers);
            }
        }
    };
    const std::string below = isGlob(path) || path.empty() ? std::string(stemOf(path)) : path + '/';
    for (std::size_t length = 0; length < below.size(); ++length) {
        if (const auto found = byStem_.find(std::string_view(below).substr(0, length)); found != byStem_.end()) {
            offer(found->second);
        }
    }
    for (auto next = byStem_.lower_bound(below); next != byStem_.end() && next->first.starts_with(below); ++next) {
        offer(next->second);
    }
}

void OutputIndex::absorb(OutputIndex& other) {
    for (const auto& [stem, outputs] : std::exchange(other.byStem_, {})) {
        for (const auto& [output, writers] : outputs) {
            std::ranges::copy(writers, std::back_inserter(byStem_[stem][output]));
        }
    }
}

} // namespace signalbox::formats
