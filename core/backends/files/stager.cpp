#include "core/backends/files/stager.h"

#include "core/agent/work_folder.h"
#include "core/backends/files/output_listing.h"
#include "core/backends/files/rsync_listing.h"
#include "core/backends/scripts/command_template.h"

#include <QTimer>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox {
namespace {

/// sshd allows ten sessions on one connection by default.
constexpr int mostTransfers = 4;

/// The --rsh option with which rsync reaches a folder of a host. The host and the folder are given here, and not as
/// arguments of rsync, where a colon or a star would be syntax.
std::string remoteShellOption(const Shell& shell, const std::string& folder) {
    constexpr std::string_view mark = "rsync-follows";
    std::string call = "shift;";
    for (const std::string& word : shell.client()) {
        call += ' ' + shellQuote(word);
    }
    // rsync gives up if a login script prints anything, so all before a mark is dropped.
    call += fmt::format(R"( -- {} {} "$@" | {{ while read -r line; do case $line in *{}) exec cat; esac; done; }})",
                        shellQuote(shell.host()),
                        shellQuote(fmt::format("cd {} && echo {} &&", shellPath(folder), mark)), mark);
    // rsync splits the option itself, and takes a doubled quote for one.
    std::string doubled;
    for (const char c : call) {
        doubled.append(c == '\'' ? 2 : 1, c);
    }
    return fmt::format("--rsh=/bin/sh -c '{}' ssh", doubled);
}

enum class Direction : std::uint8_t { Out, Back };

/// Copies the named files, each ended by NUL, between a folder here and a folder of the shell's machine.
ProcessSpec rsync(Direction direction, const std::string& here, const Shell& shell, const std::string& there,
                  std::string names, const std::vector<std::string>& options) {
    std::vector<std::string> argv{
        "rsync",   "--recursive",    "--copy-links",  "--times",           "--perms",
        "--from0", "--files-from=-", "--timeout=120", "--no-implied-dirs", rsyncListingOption};
    argv.insert(argv.end(), options.begin(), options.end());
    if (shell.remote()) {
        argv.insert(argv.end(), {"--blocking-io", remoteShellOption(shell, there)});
    }
    const std::string near = here + '/';
    const std::string far = shell.remote() ? "host:./" : agent::expandHome(there) + '/';
    argv.insert(argv.end(), {"--", direction == Direction::Out ? near : far, direction == Direction::Out ? far : near});
    return {.argv = std::move(argv), .input = std::move(names), .timeout = forever};
}

std::vector<std::string> optionsFor(SyncLevel level) {
    switch (level) {
    case SyncLevel::Exists:
        return {"--ignore-existing"};
    case SyncLevel::Size:
        return {"--size-only", "--no-times"}; // Or a file that is skipped would get the new time, and seem fresh.
    case SyncLevel::Mtime:
        return {"--update"};
    case SyncLevel::Checksum:
        return {"--checksum"};
    }
    return {};
}

bool linkBroke(const ProcessResult& result) {
    constexpr std::array rsyncLinkStatuses{10, 12, 30, 35};
    return result.status == Shell::linkFailed || (std::ranges::count(rsyncLinkStatuses, result.status) > 0 &&
                                                  !result.err.contains("not found") && !result.err.contains("cd: "));
}

/// An endpoint through which the files of a site can be read, or null.
const EndpointInfo* gatewayTo(const Catalog& catalog, const std::string& site) {
    const auto found = std::ranges::find_if(catalog.endpoints(), [&](const EndpointInfo& endpoint) {
        return endpoint.site == site && endpoint.access.kind().reach != Reach::Service;
    });
    return found == catalog.endpoints().end() ? nullptr : &*found;
}

} // namespace

struct Stager::Staging {
    std::vector<FileRef> files;
    SyncLevel level = SyncLevel::Exists;
    StagingDone done;
    std::deque<ProcessSpec> steps;
    Bytes sent;
    Duration time{};
};

Stager::Stager(const BackendContext& context, Shell shell)
    : context_(context), shell_(std::move(shell)), folder_(workFolder(context.endpoint, context.place.startFolder)),
      copies_(needsStaging(context.endpoint, context.place.startFolder)) {}

void Stager::stageFiles(const std::vector<FileRef>& files, SyncLevel level, StagingDone done) {
    const std::filesystem::path& start = context_.place.startFolder;
    if (files.empty()) {
        done({});
        return;
    }
    std::vector<FileRef> wanted = locateFiles(files, context_.listener.catalog(), start);
    std::erase_if(wanted, [&](const FileRef& file) { return liesInPlace(file, context_.endpoint, start); });
    copyChanged(std::make_shared<Staging>(Staging{std::move(wanted), level, std::move(done)}));
}

void Stager::copyChanged(const std::shared_ptr<Staging>& staging) {
    scanner_.scan(staging->files, [this, staging](std::vector<FileRef> present) {
        // Two transfers of one file would race, and the older content could win.
        if (std::ranges::any_of(present,
                                [&](const FileRef& file) { return underWay_.contains(CopiedFiles::keyOf(file)); })) {
            heldBack_.push_back(staging);
            return;
        }
        std::erase_if(present, [&](const FileRef& file) { return copied_.contains(file); });
        staging->files = std::move(present);
        if (staging->files.empty()) {
            staging->done({});
            return;
        }
        for (const FileRef& file : staging->files) {
            underWay_.insert(CopiedFiles::keyOf(file));
        }
        if (const std::string error = plan(*staging); !error.empty()) {
            finish(*staging, {.error = error});
        } else {
            copyNext(staging);
        }
    });
}

std::string Stager::plan(Staging& staging) const {
    std::map<std::tuple<std::string, std::string, SyncLevel>, std::string> namesBySource;
    std::map<std::string, std::string> foldersByRoot;
    for (const FileRef& file : staging.files) {
        const FileOrigin origin = originOf(file, context_.place.startFolder);
        // A file that a task has just produced is compared by content, lest an earlier run's copy be taken for it.
        const SyncLevel level = file.produced ? SyncLevel::Checksum : staging.level;
        namesBySource[{file.site, origin.root, level}] += "./" + origin.relative + '\0';
        if (std::error_code error; level != SyncLevel::Exists && !warnedOfExtras_ && file.site.empty() &&
                                   std::filesystem::is_directory(file.path, error)) {
            foldersByRoot[origin.root] += "./" + origin.relative + '\0';
        }
    }
    if (!folderMade_) {
        staging.steps.push_back({.argv = shell_.command("mkdir -p " + shellPath(folder_))});
    }
    for (const auto& [source, names] : namesBySource) {
        auto [site, from, level] = source;
        if (!site.empty()) {
            const EndpointInfo* gateway = gatewayTo(context_.listener.catalog(), site);
            if (gateway == nullptr) {
                return fmt::format("no endpoint at site '{}' can be reached with rsync", site);
            }
            const std::string root = from.empty() ? workFolder(*gateway, context_.place.startFolder) : from;
            from = context_.place.folder / fmt::format("site-{}", gateway->siteId.index());
            staging.steps.push_back(rsync(Direction::Back, from, shellOf(*gateway), root, names,
                                          {"--quiet", level == SyncLevel::Checksum ? "--checksum" : "--times"}));
        }
        staging.steps.push_back(rsync(Direction::Out, from, shell_, folder_, names, optionsFor(level)));
    }
    // List the extra files in the copied folders, but do not delete them: they may be somebody's results.
    for (const auto& [root, names] : foldersByRoot) {
        staging.steps.push_back(rsync(Direction::Out, root, shell_, folder_, names,
                                      {"--dry-run", "--delete", "--existing", "--ignore-existing"}));
    }
    return {};
}

void Stager::copyNext(const std::shared_ptr<Staging>& staging) {
    if (staging->steps.empty()) {
        folderMade_ = true;
        copied_.add(staging->files);
        Bytes wanted;
        std::ranges::for_each(staging->files, [&](const FileRef& file) { wanted += file.size; });
        const bool measurable = staging->sent > Bytes() && staging->sent >= wanted;
        finish(*staging,
               {.measured = measurable ? std::optional(TransferSample{staging->sent, staging->time}) : std::nullopt});
        return;
    }
    run(staging->steps.front(), [this, staging](const ProcessResult& result, Duration time) {
        if (!result.ok()) {
            finish(*staging, {.error = result.complaint()});
            return;
        }
        staging->time += time;
        staging->sent += bytesSent(result.out);
        warnOfExtras(firstExtra(result.out));
        // Files that were sent with --no-times get their times from a second run of the command, without that option.
        ProcessSpec& step = staging->steps.front();
        step.input = std::erase(step.argv, "--no-times") > 0 ? namesSent(result.out) : "";
        if (step.input.empty()) {
            staging->steps.pop_front();
        }
        copyNext(staging);
    });
}

void Stager::warnOfExtras(std::string_view name) {
    if (!name.empty() && !std::exchange(warnedOfExtras_, true)) {
        context_.note(LogLevel::Warning,
                      fmt::format("{}: the copy of an input folder holds files that the folder here does not, such "
                                  "as {}/{}. Tasks see them; delete them there if they are out of date.",
                                  context_.endpoint.name, folder_, name));
    }
}

void Stager::finish(Staging& staging, FilesStaged how) {
    for (const FileRef& file : staging.files) {
        underWay_.erase(CopiedFiles::keyOf(file));
    }
    staging.done(std::move(how));
    for (const std::shared_ptr<Staging>& held : std::exchange(heldBack_, {})) {
        copyChanged(held);
    }
}

void Stager::fetch(const Job& job, FetchDone done) {
    const auto failed = [done](const ProcessResult& result) {
        done(FetchFailure{Exit::TransferFailed, "its outputs could not be fetched: " + result.complaint()});
    };
    // On standard input, for the login shell need not understand a line break in a name.
    run({.argv = shell_.command("exec /bin/sh"), .input = Shell::marked(outputListingScript(folder_, job.outputs))},
        [this, job, failed, done = std::move(done)](const ProcessResult& listed, Duration) {
            const std::string_view printed = Shell::unmarked(listed.out);
            if (listed.status == missingOutputStatus) {
                const std::size_t index = std::min(missingOutputIn(printed), job.outputs.size() - 1);
                done(FetchFailure{Exit::MissingOutput, fmt::format("it did not write {}", job.outputs[index])});
                return;
            }
            if (!listed.ok()) {
                failed(listed);
                return;
            }
            const OutputListing listing = parseOutputListing(printed);
            warnOfOldOutputs(job, listing.ages);
            copyBack(copies_ ? listing.names : "",
                     [=](const ProcessResult& result, Duration) { result.ok() ? done(std::nullopt) : failed(result); });
        });
}

void Stager::warnOfOldOutputs(const Job& job, std::span<const std::optional<Duration>> ages) const {
    // Spans of time are compared, so the two clocks need not agree.
    std::vector<std::string_view> old;
    for (std::size_t index = 0; job.launched != never && index < std::min(ages.size(), job.outputs.size()); ++index) {
        if (ages[index] > context_.now() - job.launched) {
            old.push_back(job.outputs[index]);
        }
    }
    if (!old.empty()) {
        context_.note(LogLevel::Warning,
                      fmt::format("Task '{}' did not write {}, which was there before it started.", job.taskName,
                                  fmt::join(old, ", ")),
                      job.id.attempt.task);
    }
}

void Stager::copyBack(const std::string& names, const Finished& done) {
    std::map<bool, std::string> byAbsolute;
    for (const auto part : std::views::split(names, '\0')) {
        if (const std::string name(part.begin(), part.end()); !name.empty()) {
            byAbsolute[name.starts_with(".//")] += name + '\0';
        }
    }
    if (byAbsolute.empty()) {
        done({.status = 0}, {});
        return;
    }
    const auto& [absolute, first] = *byAbsolute.begin();
    const std::string rest = byAbsolute.size() > 1 ? byAbsolute[true] : "";
    // A retry may write a file of the same size within the same second.
    run(rsync(Direction::Back, context_.place.startFolder, shell_, absolute ? "/" : folder_, first, {"--ignore-times"}),
        [=, this](const ProcessResult& result, Duration time) {
            result.ok() ? copyBack(rest, done) : done(result, time);
        });
}

void Stager::run(ProcessSpec spec, Finished done, Time giveUp) {
    waiting_.emplace_back([this, spec = std::move(spec), done = std::move(done), giveUp] {
        const Time began = context_.now();
        startProcess(owner_, spec, [=, this](const ProcessResult& result) {
            --running_;
            const Time now = context_.now();
            if (shell_.remote() && linkBroke(result) && now < giveUp) {
                const Time limit = std::min(giveUp, after(now, context_.place.heartbeatTimeout));
                QTimer::singleShot(std::chrono::seconds(1), &owner_, [=, this] { run(spec, done, limit); });
            } else {
                done(result, now - began);
            }
            startWaiting();
        });
    });
    startWaiting();
}

void Stager::startWaiting() {
    for (; running_ < mostTransfers && !waiting_.empty(); waiting_.pop_front()) {
        ++running_;
        waiting_.front()();
    }
}

} // namespace signalbox
