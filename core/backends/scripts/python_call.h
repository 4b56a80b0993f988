#pragma once

#include <filesystem>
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

/// Either may be empty.
struct PythonResultCheck {
    std::string failure; ///< A clause on why there is no whole value.
    std::string warning; ///< A sentence on what JSON could not hold.
};

/// Reads what that script has printed, after it has ended with status 0.
PythonResultCheck checkPythonResult(const std::filesystem::path& output, const std::filesystem::path& errors);

} // namespace signalbox
