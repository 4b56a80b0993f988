#pragma once

// What the form for a sweep says, and what comes of it. Nothing here knows a widget.

#include "core/live/sweep.h"

#include <filesystem>

namespace signalbox::ui {

enum class ValueSource : std::uint8_t {
    List,  ///< Values and ranges, between commas.
    Files, ///< Paths and patterns, between commas.
    Lines, ///< A file with a value on each line.
};

struct ParameterRequest {
    std::string name; ///< Empty if it goes by its position.
    ValueSource source = ValueSource::List;
    std::string text;
    bool linked = false; ///< See MatrixAxis::linked.
};

struct SweepRequest {
    Sweep sweep; ///< Without its axes, which come from `parameters`.
    std::vector<ParameterRequest> parameters;
    Scenario base; ///< The endpoints and settings.
    std::optional<std::size_t> atOnce;
};

struct SweepPreview {
    std::size_t tasks = 0;
    std::vector<std::size_t> valueCounts; ///< For each parameter.
    std::vector<std::string> commands;    ///< Of the first few tasks.
    std::vector<std::string> warnings;
};

// Both read files, contact no host, and throw InputError.

/// Its cost does not grow with the number of combinations.
SweepPreview previewOf(const SweepRequest& request, std::size_t mostCommands);
Scenario scenarioToSweep(const SweepRequest& request);

} // namespace signalbox::ui
