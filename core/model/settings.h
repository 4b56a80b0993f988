#pragma once

#include "core/model/caption.h"
#include "core/model/units.h"

#include <limits>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace signalbox {

/// Setting names and their values as the user wrote them. A list is separated by commas.
using Settings = std::map<std::string, std::string, std::less<>>;

enum class SettingKind : std::uint8_t { Integer, Number, Time, Flag, Choice, Text, File };

/// Declares a setting. The window's forms, the command line's help and validation all come from this.
struct SettingSpec {
    std::string name;
    SettingKind kind = SettingKind::Number;
    std::string fallback; ///< The default, as text; empty if there is none or it depends on the scenario.
    std::string summary;
    std::vector<std::string> choices;
    double least = 0;
    double most = std::numeric_limits<double>::infinity();
    Caption caption;
    /// For text in a language of its own: throws InputError unless the value is valid.
    void (*check)(std::string_view value) = nullptr;

    /// Throws InputError unless the value is of the right kind and in range.
    void validate(std::string_view value) const;

    [[nodiscard]] bool given(const Settings& settings) const { return settings.contains(name); }

    // Each gives the setting's value, else its default, and throws InputError if that is not valid.
    [[nodiscard]] std::string text(const Settings& settings) const;
    [[nodiscard]] int integer(const Settings& settings) const;
    [[nodiscard]] double number(const Settings& settings) const;
    [[nodiscard]] Duration time(const Settings& settings) const;
    [[nodiscard]] bool flag(const Settings& settings) const;
    /// The position among `choices`, as an enumeration in the same order.
    template <typename Enum>
    [[nodiscard]] Enum choice(const Settings& settings) const {
        return static_cast<Enum>(std::ranges::find(choices, text(settings)) - choices.begin());
    }
};

/// The setting, with how forms show it.
SettingSpec captioned(Caption caption, SettingSpec spec);

/// Throws InputError for a setting that is not among `known`, suggesting similar names, or whose value is invalid.
void validateSettings(const Settings& settings, std::span<const SettingSpec> known);

} // namespace signalbox
