#include "core/backends/files/output_listing.h"

#include "core/backends/scripts/command_template.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace signalbox {

std::string outputListingScript(const std::string& folder, std::span<const std::string> outputs) {
    std::string script = fmt::format("cd {} || exit", shellPath(folder));
    for (std::size_t index = 0; index < outputs.size(); ++index) {
        // A name that looks like a pattern, and matches nothing, is left by the shell as it is.
        script += fmt::format(
            "; for f in {}; do test -e \"$f\" || {{ printf '\\0%s' {}; exit {}; }}; printf './%s\\0' \"$f\"; done",
            shellGlob(outputs[index]), index, missingOutputStatus);
    }
    script += "; printf '\\0'";
    for (const std::string& output : outputs) {
        script += fmt::format("; echo output; find -L {}{} -printf '%C@\\n' 2>/dev/null",
                              output.starts_with('/') ? "" : "./", shellGlob(output));
    }
    return script + "; echo now; date +%s.%N; exit 0";
}

std::size_t missingOutputIn(std::string_view printed) {
    std::size_t index = 0;
    std::from_chars(printed.begin() + (printed.rfind('\0') + 1), printed.end(), index);
    return index;
}

OutputListing parseOutputListing(std::string_view printed) {
    const std::size_t end = printed.rfind('\0');
    if (end == std::string_view::npos) {
        return {};
    }
    std::vector<std::optional<double>> newest;
    for (const std::string_view line : formats::split(printed.substr(end + 1), "\n")) {
        if (line == "output" || line == "now") {
            newest.emplace_back();
        } else if (double time = 0;
                   !newest.empty() && std::from_chars(line.begin(), line.end(), time).ec == std::errc()) {
            newest.back() = std::max(newest.back().value_or(time), time);
        }
    }
    OutputListing listing{.names = std::string(printed.substr(0, end))};
    const std::optional<double> now = newest.empty() ? std::nullopt : newest.back();
    for (std::size_t index = 0; now && index + 1 < newest.size(); ++index) {
        // A file's time lags the clock by up to a tick of the kernel, or two seconds where only whole ones are kept.
        const std::optional<double> changed = newest[index];
        const double lag = changed && *changed == std::floor(*changed) ? 2 : 0.012;
        listing.ages.push_back(changed ? std::optional(fromSeconds(*now - *changed - lag)) : std::nullopt);
    }
    return listing;
}

} // namespace signalbox
