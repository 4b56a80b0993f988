#include "core/watch/slurm/array_range.h"

#include "core/formats/text/strings.h"

#include <fmt/format.h>

namespace signalbox::polling {

std::optional<ArrayRange> ArrayRange::of(std::string_view id) {
    const std::size_t open = id.find("_[");
    if (open == std::string_view::npos || !id.ends_with(']')) {
        return std::nullopt;
    }
    ArrayRange range;
    range.array_ = id.substr(0, open);
    const std::string_view list = id.substr(open + 2);
    for (const std::string_view item : formats::split(list.substr(0, list.find_first_of("%]")), ",")) {
        std::vector<std::size_t> numbers;
        for (const std::string_view part : formats::split(item, "-:")) {
            const std::optional<double> number = formats::allDigits(part) ? formats::quickNumber(part) : std::nullopt;
            if (!number || *number > UINT32_MAX) {
                return std::nullopt;
            }
            numbers.push_back(static_cast<std::size_t>(*number));
        }
        if (numbers.empty()) {
            return std::nullopt;
        }
        const Run run{numbers[0], numbers[numbers.size() > 1 ? 1 : 0], numbers.size() > 2 ? numbers[2] : 1};
        if (run.last < run.first || run.step == 0) {
            return std::nullopt;
        }
        range.runs_.push_back(run);
    }
    return range;
}

std::size_t ArrayRange::size() const {
    std::size_t count = 0;
    for (const auto& [first, last, step] : runs_) {
        count += (last - first) / step + 1;
    }
    return count;
}

void ArrayRange::forEach(const std::function<bool(const std::string& id)>& visit) const {
    for (const auto& [first, last, step] : runs_) {
        for (std::size_t index = first; index <= last; index += step) {
            if (!visit(fmt::format("{}_{}", array_, index))) {
                return;
            }
        }
    }
}

} // namespace signalbox::polling
