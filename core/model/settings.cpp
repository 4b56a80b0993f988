#include "core/model/settings.h"

#include "core/model/errors.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

[[noreturn]] void refuseValue(const SettingSpec& spec, std::string_view value, std::string remedy) {
    throw InputError(fmt::format("'{}' is not a valid value of the setting {}", value, spec.name), std::move(remedy));
}

void checkRange(const SettingSpec& spec, std::string_view value, std::optional<double> number, std::string_view kind) {
    const double most =
        spec.kind == SettingKind::Integer ? std::min<double>(spec.most, std::numeric_limits<int>::max()) : spec.most;
    if (!number || *number < spec.least || *number > most) {
        refuseValue(spec, value,
                    std::isinf(spec.most) ? fmt::format("Give {} of at least {}.", kind, spec.least)
                                          : fmt::format("Give {} from {} to {}.", kind, spec.least, spec.most));
    }
}

} // namespace

void SettingSpec::validate(std::string_view value) const {
    switch (kind) {
    case SettingKind::Integer: {
        const std::optional<double> parsed = parseNumber(value);
        checkRange(*this, value, parsed && *parsed == std::floor(*parsed) ? parsed : std::nullopt, "a whole number");
        break;
    }
    case SettingKind::Number:
        checkRange(*this, value, parseNumber(value), "a number");
        break;
    case SettingKind::Time: {
        const std::optional<Duration> parsed = parseDuration(value);
        checkRange(*this, value, parsed ? std::optional(toSeconds(*parsed)) : std::nullopt,
                   "a time (such as 90s, 5m or 1.5h), in seconds,");
        break;
    }
    case SettingKind::Flag:
        if (!parseFlag(value)) {
            refuseValue(*this, value, "Give true or false.");
        }
        break;
    case SettingKind::Choice:
        if (std::ranges::find(choices, value) == choices.end()) {
            refuseValue(*this, value, suggestNames(value, choices));
        }
        break;
    case SettingKind::Text:
    case SettingKind::File:
        if (check != nullptr) {
            check(value);
        }
        break;
    }
}

std::string SettingSpec::text(const Settings& settings) const {
    const auto found = settings.find(name);
    if (found == settings.end()) {
        return fallback;
    }
    validate(found->second);
    return found->second;
}

int SettingSpec::integer(const Settings& settings) const {
    return static_cast<int>(number(settings));
}

double SettingSpec::number(const Settings& settings) const {
    return parseNumber(text(settings)).value();
}

Duration SettingSpec::time(const Settings& settings) const {
    return parseDuration(text(settings)).value();
}

bool SettingSpec::flag(const Settings& settings) const {
    return parseFlag(text(settings)).value();
}

SettingSpec captioned(Caption caption, SettingSpec spec) {
    spec.caption = std::move(caption);
    return spec;
}

void validateSettings(const Settings& settings, std::span<const SettingSpec> known) {
    for (const auto& [name, value] : settings) {
        const auto spec = std::ranges::find(known, name, &SettingSpec::name);
        if (spec == known.end()) {
            std::vector<std::string> names;
            std::ranges::transform(known, std::back_inserter(names), &SettingSpec::name);
            throw InputError(fmt::format("there is no setting named '{}'", name), suggestNames(name, names));
        }
        spec->validate(value);
    }
}

} // namespace signalbox
