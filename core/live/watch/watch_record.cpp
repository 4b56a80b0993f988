#include "core/live/watch/watch_record.h"

#include "core/backends/byte_strings.h"
#include "core/backends/json_text.h"
#include "core/live/control/json_values.h"
#include "core/model/advice.h"
#include "core/store/session_lock.h"
#include "core/store/watch_codec.h"

#include <QJsonDocument>

#include <fmt/format.h>

namespace signalbox {
namespace {

constexpr int watchRecordVersion = 1;
/// In seconds since 1970. The system's clock holds little more.
constexpr double latestDate = 9e9;

} // namespace

std::optional<WatchRecord> WatchRecord::find(const std::filesystem::path& session, RunNumber run) {
    const SessionReader reader(session);
    const std::vector<SavedRun> runs = run == 0 ? reader.runs() : std::vector{reader.run(run)};
    const auto latest = std::ranges::find(runs | std::views::reverse, Mode::Watched,
                                          [](const SavedRun& saved) { return saved.info.mode; });
    if (latest == runs.rend()) {
        return std::nullopt;
    }
    const QJsonDocument fields = QJsonDocument::fromJson(
        QByteArray::fromStdString(reader.property(latest->info.number, watchRecordKey).value_or("")));
    const double polled = fields["polled_s"].toDouble(-1);
    WatchRecord record{.session = canonicalSessionPath(session),
                       .info = latest->info,
                       .token = textOf(fields["token"]),
                       .access = {textOf(fields["login"]), textOf(fields["ssh_config"])},
                       .demo = fields["demo"].toBool(),
                       .every = fromSeconds(fields["every_s"].toDouble()),
                       .keep = fromSeconds(fields["keep_s"].toDouble()),
                       .polls = static_cast<std::uint64_t>(fields["polls"].toInteger())};
    if (fields["version"].toInt() != watchRecordVersion || !isRunToken(record.token) || record.every <= Duration{} ||
        record.keep <= Duration{} || polled < 0 || polled > latestDate) {
        throw InputError("the record of the watch is damaged, or from a newer Signalbox",
                         "Restore the session from a copy, or use the version that started the watch.",
                         {session.string()});
    }
    record.polledAt += fromSeconds(polled);
    return record;
}

WatchRecord WatchRecord::read(const std::filesystem::path& session, RunNumber run) {
    if (std::optional<WatchRecord> record = find(session, run)) {
        return std::move(*record);
    }
    throw InputError(run == 0 ? "the session has no watch" : fmt::format("run {} is not a watch", run),
                     advise(Advice::StartWatch), {session.string()});
}

std::string WatchRecord::text() const {
    return textOf(QJsonObject{{"version", watchRecordVersion},
                              {"token", jsonText(token)},
                              {"login", decodeBytes(access.login)},
                              {"ssh_config", decodeBytes(access.sshConfig)},
                              {"demo", demo},
                              {"every_s", toSeconds(every)},
                              {"keep_s", toSeconds(keep)},
                              {"polls", jsonCount(polls)},
                              {"polled_s", std::chrono::duration<double>(polledAt.time_since_epoch()).count()}});
}

Duration WatchRecord::age() const {
    return std::max(Duration{}, std::chrono::duration_cast<Duration>(std::chrono::system_clock::now() - polledAt));
}

Consent consentToWatch(const SlurmAccess& access) {
    if (access.login.empty()) {
        return {};
    }
    return consentToTest(
        {.name = "the watched cluster",
         .access = {.backend = backendNamed("slurm"), .sshConfig = access.sshConfig, .login = access.login}});
}

} // namespace signalbox
