#include "core/backends/stager.h"

#include "core/backends/command_template.h"
#include "core/backends/rsync_listing.h"

#include <QTimer>

#include <fmt/format.h>

namespace signalbox {
namespace {

/// sshd allows ten sessions on one connection by default.
constexpr int mostTransfers = 4;
constexpr int missingOutputStatus = 66;

std::string withHome(std::string folder) {
    const char* home = std::getenv("HOME");
    return folder.starts_with('~') && home != nullptr ? folder.replace(0, 1, home) : folder;
}

/// rsync's way to a folder of a host. The host and the folder are in here, and not in rsync's arguments, where a colon
/// or a star would be syntax.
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

enum class Way : std::uint8_t { Out, Back };

/// Copies the named files, each ended by NUL, between a folder here and a folder of the shell's machine.
ProcessSpec rsync(Way way, const std::string& here, const Shell& shell, const std::string& there, std::string names,
                  const std::vector<std::string>& options) {
    std::vector<std::string> argv{
        "rsync",   "--recursive",    "--copy-links",  "--times",           "--perms",
        "--from0", "--files-from=-", "--timeout=120", "--no-implied-dirs", rsyncListingOption};
    argv.insert(argv.end(), options.begin(), options.end());
    if (shell.remote()) {
        argv.insert(argv.end(), {"--blocking-io", remoteShellOption(shell, there)});
    }
    const std::string near = here + '/';
    const std::string far = shell.remote() ? "host:./" : withHome(there) + '/';
    argv.insert(argv.end(), {"--", way == Way::Out ? near : far, way == Way::Out ? far : near});
    return {.argv = std::move(argv), .input = std::move(names), .timeout = forever};
}

std::vector<std::string> optionsFor(SyncLevel level) {
    switch (level) {
    case SyncLevel::Exists:
        return {"--ignore-existing"};
    case SyncLevel::Size:
        return {"--size-only"};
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
const EndpointInfo* doorTo(const Catalog& catalog, const std::string& site) {
    const auto found = std::ranges::find_if(catalog.endpoints(), [&](const EndpointInfo& endpoint) {
        return endpoint.site == site && endpoint.access.backend != Backend::Globus;
    });
    return found == catalog.endpoints().end() ? nullptr : &*found;
}

std::string versionOf(const FileRef& file) {
    return fmt::format("{}:{}:{}:{}:{}", file.size.steps(), file.modified, file.checksum, file.site, file.path);
}

} // namespace

struct Stager::Staging {
    std::deque<ProcessSpec> steps;
    std::vector<std::string> versions;
    Bytes wanted;
    Bytes sent;
    Duration time{};
    std::function<void(Staged)> done;
};

Stager::Stager(const BackendContext& context, Shell shell)
    : context_(context), shell_(std::move(shell)), folder_(workFolder(context.endpoint, context.place.startFolder)),
      copies_(needsStaging(context.endpoint, context.place.startFolder)) {}

void Stager::stage(const std::vector<FileRef>& files, SyncLevel level, std::function<void(Staged)> done) {
    auto staging = std::make_shared<Staging>();
    std::map<std::pair<std::string, std::string>, std::string> namesBySource;
    for (const FileRef& file : files) {
        if (!liesInPlace(file, context_.endpoint, context_.place.startFolder) && !present_.contains(versionOf(file))) {
            const FileOrigin origin = originOf(file, context_.place.startFolder);
            namesBySource[{file.site, origin.root}] += "./" + origin.relative + '\0';
            staging->versions.push_back(versionOf(file));
            staging->wanted += file.size;
        }
    }
    for (const auto& [source, names] : namesBySource) {
        auto [site, from] = source;
        if (!site.empty()) {
            const EndpointInfo* door = doorTo(context_.listener.catalog(), site);
            if (door == nullptr) {
                done({.error = fmt::format("no endpoint at site '{}' can be reached with rsync", site)});
                return;
            }
            const Shell there = shellOf(*door);
            const std::string root = from.empty() ? workFolder(*door, context_.place.startFolder) : from;
            from = context_.place.folder / fmt::format("site-{}", door->siteId.index());
            staging->steps.push_back(rsync(Way::Back, from, there, root, names, {"--quiet"}));
        }
        if (present_.empty()) {
            staging->steps.push_back({.argv = shell_.command("mkdir -p " + shellPath(folder_))});
        }
        staging->steps.push_back(rsync(Way::Out, from, shell_, folder_, names, optionsFor(level)));
    }
    staging->done = std::move(done);
    copyNext(staging);
}

void Stager::copyNext(const std::shared_ptr<Staging>& staging) {
    if (staging->steps.empty()) {
        present_.insert(staging->versions.begin(), staging->versions.end());
        const bool telling = staging->sent > Bytes() && staging->sent >= staging->wanted;
        staging->done(
            {.measured = telling ? std::optional(TransferSample{staging->sent, staging->time}) : std::nullopt});
        return;
    }
    run(std::move(staging->steps.front()), [this, staging](const ProcessResult& result, Duration time) {
        if (!result.ok()) {
            staging->done({.error = result.complaint()});
            return;
        }
        staging->steps.pop_front();
        staging->time += time;
        staging->sent += bytesSent(result.out);
        copyNext(staging);
    });
}

void Stager::fetch(const Job& job, FetchDone done) {
    const std::vector<std::string> outputs = job.outputs;
    std::string script = fmt::format("cd {} || exit", shellPath(folder_));
    for (std::size_t index = 0; index < outputs.size(); ++index) {
        // A name that looks like a pattern, and matches nothing, is left by the shell as it is.
        script += fmt::format(
            "; for f in {}; do test -e \"$f\" || {{ printf '\\0%s' {}; exit {}; }}; printf './%s\\0' \"$f\"; done",
            shellGlob(outputs[index]), index, missingOutputStatus);
    }
    const auto failed = [done](const ProcessResult& result) {
        done(FetchFailure{Exit::TransferFailed, "its outputs could not be fetched: " + result.complaint()});
    };
    // On standard input, for the login shell need not understand a line break in a name.
    run({.argv = shell_.command("exec /bin/sh"), .input = Shell::marked(script)},
        [=, this, done = std::move(done)](const ProcessResult& listed, Duration) {
            const std::string names(Shell::unmarked(listed.out));
            if (listed.status == missingOutputStatus) {
                const auto index =
                    std::min<std::size_t>(std::atoi(names.c_str() + names.rfind('\0') + 1), outputs.size() - 1);
                done(FetchFailure{Exit::MissingOutput, fmt::format("it did not write {}", outputs[index])});
            } else if (!listed.ok()) {
                failed(listed);
            } else if (!copies_) {
                done(std::nullopt);
            } else {
                bringBack(names, [=](const ProcessResult& result, Duration) {
                    result.ok() ? done(std::nullopt) : failed(result);
                });
            }
        });
}

void Stager::bringBack(const std::string& names, const Finished& done) {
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
    run(rsync(Way::Back, context_.place.startFolder, shell_, absolute ? "/" : folder_, first, {"--ignore-times"}),
        [=, this](const ProcessResult& result, Duration time) {
            result.ok() ? bringBack(rest, done) : done(result, time);
        });
}

void Stager::run(ProcessSpec spec, Finished done, Time giveUp) {
    waiting_.emplace_back([this, spec = std::move(spec), done = std::move(done), giveUp] {
        const Time began = context_.listener.now();
        startProcess(owner_, spec, [=, this](const ProcessResult& result) {
            --running_;
            const Time now = context_.listener.now();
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
