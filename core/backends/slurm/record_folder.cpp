#include "core/backends/slurm/record_folder.h"

#include "core/backends/durable_file.h"
#include "core/backends/files/locations.h"
#include "core/backends/scripts/command_template.h"
#include "core/backends/slurm/sbatch.h"

#include <fmt/format.h>

namespace signalbox::slurm {
namespace {

constexpr std::string_view loginScript =
#include "core/backends/slurm/login.sh.inc"
    ;

} // namespace

RecordFolder::RecordFolder(const BackendContext& context)
    : context_(context), shell_(shellOf(context.endpoint)),
      path_(fmt::format("{}/.signalbox-{}-{}", workFolder(context.endpoint, context.place.startFolder),
                        context.place.token, context.id.index())),
      prefix_(fmt::format("signalbox-{}-", context.place.token.substr(0, 8))),
      openedFile_(context.place.folder / fmt::format("slurm-{}.opened", context.id.index())),
      opened_(std::filesystem::exists(openedFile_)) {}

ProcessSpec RecordFolder::withoutEntering(std::string_view script) const {
    ProcessSpec spec = onLoginHost(context_.endpoint, fmt::format("prefix={}\n{}\n{}", prefix_, loginScript, script));
    spec.timeout = std::chrono::minutes(5);
    return spec;
}

void RecordFolder::call(QObject& owner, std::string_view script, std::function<void(const Answer&)> answered) {
    constexpr std::string_view mark = "entered\n";
    const bool makesWorkdir =
        needsStaging(context_.endpoint, context_.place.startFolder) || !context_.endpoint.access.workdir.empty();
    const char* unopened = makesWorkdir ? "new" : "unmade";
    const char* state = entered_ ? "seen" : (opened_ || context_.place.recordsLost ? "expected" : unopened);
    const ProcessSpec spec =
        withoutEntering(fmt::format("enter {} {}\nprintf '{}'\n{}\nexit 0", shellPath(path_), state, mark, script));
    startProcess(owner, spec, [this, mark, answered = std::move(answered)](const ProcessResult& result) {
        const std::string_view printed = Shell::unmarked(result.out);
        const std::size_t at = printed.find(mark);
        if (printed.starts_with("vanished")) {
            answered({Answer::Kind::Vanished, whatVanished(printed.starts_with("vanished workdir"))});
        } else if (!result.ok() || at == std::string_view::npos) {
            answered({Answer::Kind::Failed, shell_.remote() && result.status == Shell::linkFailed
                                                ? shell_.explain(result.complaint())
                                                : fmt::format("Cannot use {} ({}).", path_, result.complaint())});
        } else {
            entered_ = true;
            recreated_ = printed.starts_with("recreated");
            answered({Answer::Kind::Given, std::string(printed.substr(at + mark.size()))});
        }
    });
}

std::string RecordFolder::whatVanished(bool workdir) const {
    const std::string host = shell_.remote() ? " on " + shell_.host() : "";
    return workdir ? fmt::format("The working folder {}{} has been moved or deleted: put it back, or make it anew.",
                                 workFolder(context_.endpoint, context_.place.startFolder), host)
                   : fmt::format("The folder {}{}, in which Slurm's jobs keep their records, has been moved or "
                                 "deleted: put it back, or the tasks that were there count as lost.",
                                 path_, host);
}

void RecordFolder::markOpened() {
    if (!opened_) {
        writeDurably(openedFile_, path_);
        opened_ = true;
    }
}

Backoff scaledBackoff(const RunEnvironment& place, Duration shortest, Duration longest) {
    const double scale = std::clamp(place.heartbeatTimeout / std::chrono::duration<double>(75), 0.1, 1.0);
    return {fromSeconds(toSeconds(shortest) * scale), fromSeconds(toSeconds(longest) * scale)};
}

} // namespace signalbox::slurm
