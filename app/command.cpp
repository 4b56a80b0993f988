#include "app/command.h"

#include "core/formats/text/strings.h"
#include "core/model/errors.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

#include <charconv>

namespace signalbox::app {

Options operator+(Options first, const Options& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

std::string Arguments::text(std::string_view name) const {
    const std::vector<std::string> values = all(name);
    return values.empty() ? std::string() : values.back();
}

std::vector<std::string> Arguments::all(std::string_view name) const {
    const auto found = given_.find(name);
    return found == given_.end() ? std::vector<std::string>() : found->second;
}

std::vector<std::string> Arguments::list(std::string_view name) const {
    std::vector<std::string> items;
    for (const std::string& value : all(name)) {
        const std::vector<std::string_view> parts = formats::split(value, ",");
        items.insert(items.end(), parts.begin(), parts.end());
    }
    return items;
}

std::optional<std::chrono::microseconds> Arguments::duration(std::string_view name) const {
    const std::optional<Duration> value = parseDuration(text(name));
    if (has(name) && !value) {
        throw InputError(fmt::format("'{}' is not a valid value of {}", text(name), name),
                         "Give a time such as 90s, 30m, 2h, 14d or 1-02:00:00.");
    }
    return has(name) ? value : std::nullopt;
}

std::optional<std::uint64_t> Arguments::whole(std::string_view name, std::uint64_t least, std::uint64_t most) const {
    if (!has(name)) {
        return std::nullopt;
    }
    const std::string value = text(name);
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
    if (error != std::errc() || end != value.data() + value.size() || number < least || number > most) {
        throw InputError(fmt::format("'{}' is not a valid value of {}", value, name),
                         most == UINT64_MAX ? fmt::format("Give a whole number of at least {}.", least)
                                            : fmt::format("Give a whole number from {} to {}.", least, most));
    }
    return number;
}

} // namespace signalbox::app
