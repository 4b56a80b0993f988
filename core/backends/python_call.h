#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox {

struct PythonCall {
    std::string file;
    std::string name;
    std::optional<std::string> source; ///< Travels with the call. Without it, the file is read where the task runs.
    std::vector<std::string> imports;
    std::string args; ///< JSON: an object gives keywords, an array positions, anything else one argument.
};

/// A shell script that calls the function. Its standard output is one JSON object, {"value": ...} or {"exception":
/// {"type", "message", "traceback"}}; what the function prints goes to standard error. After an exception it ends with
/// status 1 and the traceback on standard error, as classifyExit expects.
std::string pythonScript(const PythonCall& call);

} // namespace signalbox
