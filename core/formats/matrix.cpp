#include "core/formats/matrix.h"

#include "core/formats/text/strings.h"
#include "core/model/errors.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

#include <charconv>
#include <numeric>
#include <ranges>
#include <set>

namespace signalbox {
namespace {

// So that a slip, such as a few zeros too many, is refused before it exhausts the machine.
constexpr std::size_t mostSweepTasks = 1'000'000;
constexpr std::int64_t mostSweepBytes = std::int64_t{1} << 30U;

std::optional<std::int32_t> integerIn(std::string_view text) {
    std::int32_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

void checkParameterName(std::string_view name) {
    const auto isControl = [](unsigned char c) { return c < ' '; };
    if (name.find_first_of("{}/") != std::string_view::npos || name.ends_with('.') || name == "#" || name == "%" ||
        integerIn(name) || formats::trim(name) != name || std::ranges::any_of(name, isControl)) {
        throw InputError(fmt::format("{} cannot be the name of a parameter", formats::shown(name)),
                         "Choose one that is not a number, has no braces or slashes, and does not end in a dot.");
    }
}

std::string_view withoutExtension(std::string_view path) {
    const std::size_t last = path.find_last_of("./");
    return last != std::string_view::npos && path[last] == '.' ? path.substr(0, last) : path;
}

std::string_view withoutFolder(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

/// As dirname(1) gives it.
std::string_view folderPart(std::string_view path) {
    const auto withoutFinalSlashes = [](std::string_view text) {
        return text.substr(0, text.find_last_not_of('/') + 1);
    };
    const std::string_view bare = withoutFinalSlashes(path);
    const std::string_view folder = withoutFinalSlashes(bare.substr(0, bare.rfind('/') + 1));
    if (!folder.empty()) {
        return folder;
    }
    return path.starts_with('/') ? "/" : ".";
}

struct PathPart {
    std::string_view suffix;
    std::string_view (*of)(std::string_view path);
};

/// A suffix comes before those that it ends in.
constexpr std::array<PathPart, 5> pathParts{{
    {"/.", [](std::string_view path) { return withoutExtension(withoutFolder(path)); }},
    {"//", folderPart},
    {"/", withoutFolder},
    {".", withoutExtension},
    {"", [](std::string_view path) { return path; }},
}};

} // namespace

Matrix::Matrix(std::vector<MatrixAxis> axes) : axes_(std::move(axes)), strides_(axes_.size()) {
    std::set<std::string> names;
    std::size_t positions = 0;
    double bytesOfOne = 0;
    for (MatrixAxis& axis : axes_) {
        if (axis.name.empty()) {
            axis.name = std::to_string(++positions);
        } else {
            checkParameterName(axis.name);
        }
        if (!names.insert(axis.name).second) {
            throw InputError(fmt::format("the parameter {} is given twice", formats::shown(axis.name)),
                             "List all of its values in one place.");
        }
        const double bytes = std::transform_reduce(axis.values.begin(), axis.values.end(), 0.0, std::plus(),
                                                   [](const std::string& value) { return value.size(); });
        bytesOfOne += sizeof(Parameters::value_type) + bytes / std::max(static_cast<double>(axis.values.size()), 1.0);
    }

    // In a double, which does not overflow.
    double count = 1;
    for (std::size_t end = axes_.size(); end > 0;) {
        std::size_t first = end - 1;
        std::size_t length = axes_[first].values.size();
        while (first > 0 && axes_[first].linked) {
            length = std::min(length, axes_[--first].values.size());
        }
        for (; end > first; --end) {
            strides_[end - 1] = {length, size_};
        }
        size_ *= length;
        count = length == 0 ? 0 : count * static_cast<double>(length);
    }
    checkSweepSize(count, count * bytesOfOne);
}

Parameters Matrix::operator[](std::size_t index) const {
    Parameters parameters;
    parameters.reserve(axes_.size());
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
        const auto [length, every] = strides_[axis];
        parameters.emplace_back(axes_[axis].name, axes_[axis].values[index / every % length]);
    }
    return parameters;
}

void checkSweepSize(double tasks, double bytes) {
    if (tasks > mostSweepTasks) {
        throw InputError(fmt::format("the values would make more than the limit of {} tasks", mostSweepTasks),
                         "Split the sweep, or let each task work through several values.");
    }
    if (bytes > mostSweepBytes) {
        throw InputError(fmt::format("the values of all tasks would take more than the limit of {}",
                                     formatBytes(Bytes(mostSweepBytes))),
                         "Put long values in files, and give their names.");
    }
}

void addValues(std::string_view item, std::vector<std::string>& values) {
    std::vector<std::string_view> parts;
    for (const auto part : std::views::split(item, std::string_view(".."))) {
        parts.emplace_back(part.begin(), part.end());
    }
    const auto isNumeral = [](std::string_view part) {
        return formats::quickNumber(part.substr(part.starts_with('-') ? 1 : 0)) || formats::allDigits(part);
    };
    if (parts.size() < 2 || parts.size() > 3 || !std::ranges::all_of(parts, isNumeral)) {
        values.emplace_back(item);
        return;
    }
    const std::optional<std::int64_t> first = integerIn(parts[0]);
    const std::optional<std::int64_t> last = integerIn(parts[1]);
    const std::int64_t step = std::abs(std::int64_t{parts.size() == 3 ? integerIn(parts[2]).value_or(0) : 1});
    if (!first || !last || step == 0) {
        throw InputError(fmt::format("{} is not a range", formats::shown(item)),
                         "Write 1..100, or 0..100..10 for a step, with whole numbers of up to nine digits.");
    }
    const std::int64_t count = std::abs(*last - *first) / step + 1;
    checkSweepSize(static_cast<double>(std::ssize(values) + count));
    const auto isPadded = [](std::string_view end) { return end.size() > 1 && end.starts_with('0'); };
    const std::size_t width = isPadded(parts[0]) || isPadded(parts[1]) ? std::max(parts[0].size(), parts[1].size()) : 1;
    for (std::int64_t index = 0; index < count; ++index) {
        values.push_back(fmt::format("{:0{}}", *first + index * (*last < *first ? -step : step), width));
    }
}

std::vector<std::string> valuesInList(std::string_view list) {
    std::vector<std::string> values;
    std::string item;
    for (std::size_t at = 0; at <= list.size(); ++at) {
        if (at == list.size() || list[at] == ',') {
            addValues(std::exchange(item, {}), values);
        } else {
            at += list.substr(at).starts_with("\\,") ? 1 : 0;
            item += list[at];
        }
    }
    return values;
}

MatrixAxis namedAxis(std::string_view text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos || equals == 0) {
        throw InputError(fmt::format("{} is not a parameter with its values", formats::shown(text)),
                         "Write NAME=A,B or NAME=1..100.");
    }
    return {.name = std::string(text.substr(0, equals)), .values = valuesInList(text.substr(equals + 1))};
}

std::optional<std::vector<std::string>> parameterWords(const Parameters& parameters, std::string_view braced) {
    const PathPart& part =
        *std::ranges::find_if(pathParts, [&](const PathPart& each) { return braced.ends_with(each.suffix); });
    const std::string_view name = braced.substr(0, braced.size() - part.suffix.size());
    std::vector<std::string> words;
    const bool fromTheEnd = integerIn(name).value_or(0) < 0;
    for (const auto& [own, value] : parameters) {
        if (name.empty() || fromTheEnd ? formats::allDigits(own) : own == name || own == parameterInHeading(name)) {
            words.emplace_back(part.of(value));
        }
    }
    if (fromTheEnd) {
        const std::int64_t position = std::ssize(words) + *integerIn(name);
        words = position < 0 ? std::vector<std::string>() : std::vector{words[static_cast<std::size_t>(position)]};
    }
    return words.empty() ? std::nullopt : std::optional(std::move(words));
}

std::string_view parameterInHeading(std::string_view heading) {
    return heading.starts_with(parameterHeadingPrefix) ? heading.substr(parameterHeadingPrefix.size()) : "";
}

} // namespace signalbox
