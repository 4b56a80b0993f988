#include "core/collect/slurm_client.h"

#include "core/backends/scripts/command_template.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <thread>

namespace signalbox::collect {
namespace {

using namespace formats;

/// Prints the time, its offset from UTC, and whatever may name the time zone.
constexpr std::string_view clockScript = R"(command -v scontrol >/dev/null || command -v sacct >/dev/null || exit 127
date '+%s %z'
echo "${TZ#:}"
readlink /etc/localtime
cat /etc/timezone
true)";

/// The first of the names, or paths of zone files, whose clocks show this offset now.
std::string zoneAmong(std::span<const std::string_view> names, std::string_view offset, Time now) {
    constexpr std::string_view folder = "zoneinfo/";
    std::vector<std::string> candidates = textsOf(names, [&](std::string_view name) {
        return name.substr(name.contains(folder) ? name.find(folder) + folder.size() : 0);
    });
    // These count the other way round.
    candidates.push_back(fmt::format("Etc/GMT{:+}", -std::lround(parseNumber(offset).value_or(0) / 100)));
    const auto found = std::ranges::find_if(candidates, [&](const std::string& name) {
        try {
            return name != "local" && Calendar({}, name).text(now, "%z") == offset;
        } catch (const InputError&) {
            return false;
        }
    });
    return found == candidates.end() ? "" : *found;
}

/// sacct says `Invalid field requested: "X"` or "X has been removed", and sacctmgr "Unknown field 'X'".
std::vector<std::string>::iterator unknownField(const ProcessResult& result, std::vector<std::string>& fields) {
    const std::string complaint = lower(result.err);
    if (!result.ok() && (complaint.contains(" field") || complaint.contains("please use"))) {
        for (const std::string_view word : split(complaint, " \n\"',:")) {
            if (const auto found = std::ranges::find(fields, word, lower); found != fields.end()) {
                return found;
            }
        }
    }
    return fields.end();
}

} // namespace

ProcessResult SlurmClient::runScript(std::string_view script) const {
    constexpr std::chrono::minutes patience(10);
    // The braces make the shell read it all first, so that a link that breaks midway runs nothing.
    ProcessResult result = runProcess({.argv = shell_.command("exec /bin/sh"),
                                       .input = Shell::marked(fmt::format("{{ {}\n}} </dev/null\n", script)),
                                       .timeout = patience},
                                      stopped_);
    if (!result.ok() && stopped_()) {
        throw Stopped();
    }
    if (shell_.remote() && result.status == Shell::linkFailed) {
        throw EnvironmentError(shell_.explain(result.complaint()));
    }
    result.out = std::string(Shell::unmarked(result.out));
    return result;
}

SiteClock SlurmClient::readClock() const {
    const ProcessResult result = runScript(clockScript);
    const std::vector<std::string_view> words = split(result.out, " \n");
    if (!result.ok() || words.size() < 2 || !allDigits(words[0])) {
        throw EnvironmentError(
            shell_.remote()
                ? fmt::format("Slurm's commands are not on the PATH of {0}. Make `ssh {0} sacct --version` work.",
                              shell_.host())
                : "Slurm's commands are not on this computer. Name a login host of the cluster.");
    }
    const Time now = timeAt(quickNumber(words[0]).value_or(0));
    return {now, zoneAmong(std::span(words).subspan(2), words[1], now)};
}

std::string SlurmClient::argument(Time time) const {
    return Calendar({}, datesZone_.empty() ? "UTC" : datesZone_).text(time, "%Y-%m-%dT%H:%M:%S");
}

ProcessResult SlurmClient::run(const std::vector<std::string>& words) const {
    // Slurm's own failures can have the status by which ssh reports a broken link.
    return runScript(fmt::format("unset SACCT_FORMAT; LC_ALL=C TZ={} SLURM_TIME_FORMAT={} {} || exit 1",
                                 datesZone_.empty() ? "UTC0" : shellQuote(datesZone_),
                                 datesZone_.empty() ? "%s" : "standard", fmt::join(textsOf(words, shellQuote), " ")));
}

ProcessResult SlurmClient::runWithFields(std::vector<std::string> words, std::string_view option,
                                         std::vector<std::string>& fields) const {
    words.emplace_back();
    while (true) {
        words.back() = fmt::format("{}{}", option, fmt::join(fields, ","));
        ProcessResult result = run(words);
        const auto unknown = unknownField(result, fields);
        if (unknown == fields.end() || fields.size() == 1) {
            return result;
        }
        fields.erase(unknown);
    }
}

void SlurmClient::pause(Duration length) const {
    constexpr Duration step = std::chrono::milliseconds(50);
    for (; !stopped_(); length -= step) {
        if (length <= Duration{}) {
            return;
        }
        std::this_thread::sleep_for(std::min(length, step));
    }
    throw Stopped();
}

} // namespace signalbox::collect
