#pragma once

#include "core/model/scenario.h"

namespace signalbox {

/// Changes one thing in a scenario. Throws InputError, and then has changed nothing. The key is one of:
///   a setting's name (it is not checked here; the two model files are read), `strategy`, `seed` or `name`;
///   `endpoints.NAME.FIELD` or `functions.NAME.FIELD`, where NAME may be `*` for all;
///   `load` (a factor), `window.from` or `window.to` (times), which transform the tasks as they are now;
///   `work` (a factor), `maintenance.NODES`, or a limit such as `qos.NAME.LIMIT`: see changes/changes.h.
/// The value is written as in a scenario file. An empty one restores the default. With a sign, that of a numeric field,
/// a limit or `work` is a change from the present one.
void applyOverride(Scenario& scenario, std::string_view key, std::string_view value);

/// Splits KEY=VALUE at the first '='. Throws InputError if there is none.
std::pair<std::string, std::string> splitOverride(std::string_view text);

/// A field of an endpoint or a function, for forms and help.
struct FieldInfo {
    std::string name; ///< As in a scenario file; a nested one has dots, as `far.min_ratio`.
    std::string summary;
    std::string example;
    Caption caption;
    std::vector<std::string> choices; ///< If any, a form offers these.
};

const std::vector<FieldInfo>& endpointFields();
const std::vector<FieldInfo>& functionFields();

/// The field as setField() reads it; empty while it has its default.
std::string fieldText(const EndpointEntry& endpoint, std::string_view field);
std::string fieldText(const FunctionEntry& function, std::string_view field);

/// Throws InputError for an unknown field or a bad value, and then has changed nothing. A list may be written
/// "a, b" or "[a, b]". Empty text restores the default.
void setField(EndpointEntry& endpoint, std::string_view field, std::string_view text);
void setField(FunctionEntry& function, std::string_view field, std::string_view text);

/// Throws InputError if the fields contradict each other, as a far-memory profile whose time is not positive does.
void checkEntry(const EndpointEntry& endpoint);
void checkEntry(const FunctionEntry& function);

} // namespace signalbox
