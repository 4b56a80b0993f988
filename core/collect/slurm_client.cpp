#include "core/collect/slurm_client.h"

#include "core/backends/scripts/command_template.h"
#include "core/backends/slurm/sbatch.h"
#include "core/collect/call_batch.h"
#include "core/collect/slurm_queries.h"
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

} // namespace

ProcessResult SlurmClient::runScript(std::string_view script, Duration patience) const {
    // The connection outlasts the pause between a watch's polls, so that each is not a new login.
    std::vector<std::string> argv = shell_.command("exec /bin/sh");
    if (shell_.remote()) {
        argv.insert(argv.begin(), {"env", "SIGNALBOX_SSH_PERSIST=90"});
    }
    // The braces make the shell read it all first, so that a link that breaks midway runs nothing.
    ProcessResult result =
        runProcess({.argv = std::move(argv),
                    .input = Shell::marked(fmt::format("{{ {}{}\n}} </dev/null\n", slurm::exports(env_), script)),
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
    return clockIn(runScript(clockScript).out);
}

SiteClock SlurmClient::clockIn(std::string_view text) const {
    const std::vector<std::string_view> words = split(text, " \n");
    if (words.size() < 2 || !allDigits(words[0])) {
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

std::string SlurmClient::environment() const {
    return fmt::format("unset SACCT_FORMAT; export LC_ALL=C TZ={} SLURM_TIME_FORMAT={}",
                       datesZone_.empty() ? "UTC0" : shellQuote(datesZone_), datesZone_.empty() ? "%s" : "standard");
}

ProcessResult SlurmClient::run(const std::vector<std::string>& words) const {
    // Slurm's own failures can have the status by which ssh reports a broken link.
    return runScript(fmt::format("{}; {} || exit 1", environment(), fmt::join(textsOf(words, shellQuote), " ")));
}

BatchFacts SlurmClient::runTogether(std::span<SlurmCall* const> calls) const {
    const CallBatch batch(calls);
    const ProcessResult result =
        runScript(batch.script(fmt::format("{}\n{}", clockScript, environment())), CallBatch::patience);
    if (result.status < 0) {
        throw EnvironmentError(fmt::format("Slurm's commands gave no answer: {}.", result.complaint()));
    }
    BatchFacts facts{.began = clockIn(batch.preludeIn(result.out))};
    batch.takeAnswers(result, facts);
    return facts;
}

ProcessResult SlurmClient::runWithFields(std::vector<std::string> words, std::string_view option,
                                         std::vector<std::string>& fields) const {
    words.emplace_back();
    while (true) {
        words.back() = fmt::format("{}{}", option, fmt::join(fields, ","));
        ProcessResult result = run(words);
        if (!dropUnknownField(result, fields)) {
            return result;
        }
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
