#include "core/store/session_reader.h"

#include "core/model/errors.h"
#include "core/store/database.h"
#include "core/store/input_codec.h"
#include "core/store/session_lock.h"
#include "core/store/summary_codec.h"
#include "core/store/watch_codec.h"

#include <fmt/format.h>

#include <sstream>

namespace signalbox {
namespace {

/// Version 0.1.0 stored no property for a rehearsal, and marked one only by its name.
const std::string selectRuns = "SELECT *, coalesce((SELECT value FROM properties WHERE run = runs.run AND key = "
                               "'rehearsal'), name = 'rehearsal') AS rehearsal FROM runs ";

SavedRun runInRow(const SQLite::Statement& row) {
    const std::string mode = row.getColumn("mode").getString();
    SavedRun run{.info = {.number = row.getColumn("run").getInt(),
                          .name = row.getColumn("name").getString(),
                          .notes = row.getColumn("notes").getString(),
                          .strategy = row.getColumn("strategy").getString(),
                          .mode = mode == "live"      ? Mode::Live
                                  : mode == "watched" ? Mode::Watched
                                                      : Mode::Simulated,
                          .recorded = mode == "recorded" || mode == "watched",
                          .seed = static_cast<std::uint64_t>(row.getColumn("seed").getInt64()),
                          .command = row.getColumn("command").getString(),
                          .startedAt = row.getColumn("started_ms").getInt64(),
                          .rehearsal = row.getColumn("rehearsal").getInt() != 0}};
    std::istringstream ignored(row.getColumn("ignored").getString());
    for (std::string line; std::getline(ignored, line);) {
        run.info.ignored.push_back(line);
    }
    for (const RunProgress progress : {RunProgress::Finished, RunProgress::Stopped, RunProgress::Failed}) {
        if (row.getColumn("progress").getString() == nameOf(progress)) {
            run.info.progress = progress;
        }
    }
    if (row.getColumn("totals").isNull()) {
        run.totals.tasks.total = static_cast<std::size_t>(row.getColumn("tasks").getInt64());
    } else {
        run.totals = decodeTotals(row.getColumn("totals").getString());
    }
    return run;
}

} // namespace

struct SessionReader::Connection {
    std::filesystem::path path;
    std::unique_ptr<SQLite::Database> database;

    /// Runs `work`, and adds the session's path to any error.
    template <typename Work>
    auto withPathInErrors(Work work) const {
        try {
            return work();
        } catch (const SQLite::Exception& error) {
            explainFailure(path, error);
        } catch (const InputError& error) {
            throw InputError(error.cause(), error.remedy(), {path.string()});
        }
    }

    /// Reads all rows before returning, since an unfinished query would hold up the writer's checkpoints.
    template <typename Read, typename... Values>
    auto select(Read read, const std::string& sql, const Values&... values) const {
        return withPathInErrors([&] {
            SQLite::Statement query(*database, sql);
            [[maybe_unused]] int position = 0;
            (query.bind(++position, values), ...);
            std::vector<decltype(read(query))> rows;
            while (query.executeStep()) {
                rows.push_back(read(query));
            }
            return rows;
        });
    }

    template <typename... Values>
    std::vector<std::string> strings(const char* sql, const Values&... values) const {
        return select([](const SQLite::Statement& row) { return row.getColumn(0).getString(); }, sql, values...);
    }

    std::vector<InputBlobs> inputRows(RunNumber run, bool withTasks, int first, int last) const {
        const auto read = [](const SQLite::Statement& row) {
            return InputBlobs{row.getColumn(0).getString(), row.getColumn(1).getString(), row.getColumn(2).getString()};
        };
        return select(read,
                      "SELECT kind, head, CASE WHEN ? THEN tasks END FROM inputs "
                      "WHERE run = ? AND position BETWEEN ? AND ? ORDER BY position",
                      withTasks ? 1 : 0, run, first, last);
    }

    WatchLog watchLog(RunNumber run) const {
        const auto parts = strings("SELECT head FROM inputs WHERE run = ? AND kind = 'watch' ORDER BY position", run);
        return withPathInErrors([&] { return decodeWatchLog(parts); });
    }

    Scenario scenario(const RunInfo& run, bool withTasks) const {
        if (run.mode == Mode::Watched && withTasks) {
            return watchLog(run.number).scenario;
        }
        const std::vector<InputBlobs> rows = inputRows(run.number, withTasks, 0, 0);
        const InputBlobs none;
        const InputBlobs& first = rows.empty() ? none : rows.front();
        return withPathInErrors(
            [&] { return run.mode == Mode::Watched ? decodeWatchedCluster(first.head) : decodeScenario(first); });
    }

    void readAdditions(RunNumber run, bool withTasks, const std::function<void(const Addition&)>& take,
                       int first) const {
        constexpr int page = 256;
        for (bool more = true; more; first += page) {
            const std::vector<InputBlobs> rows = inputRows(run, withTasks, first, first + page - 1);
            for (const InputBlobs& row : rows) {
                take(withPathInErrors([&] { return decodeAddition(row); }));
            }
            more = std::ssize(rows) == page;
        }
    }

    RunInputs inputs(const RunInfo& run, bool withTasks) const {
        RunInputs result(scenario(run, withTasks), run.mode);
        if (run.mode != Mode::Watched) {
            readAdditions(run.number, withTasks, [&](const Addition& addition) { addTo(result, addition); }, 1);
        }
        return result;
    }
};

SessionReader::SessionReader(const std::filesystem::path& path)
    : connection_(std::make_unique<Connection>(path, openForReading(path))) {}

SessionReader::~SessionReader() = default;

std::vector<SavedRun> SessionReader::runs() const {
    return connection_->select(runInRow, selectRuns + "ORDER BY run");
}

SavedRun SessionReader::run(RunNumber number) const {
    std::vector<SavedRun> found =
        connection_->select(runInRow, selectRuns + "WHERE ?1 IN (run, 0) ORDER BY run DESC LIMIT 1", number);
    if (found.empty()) {
        connection_->withPathInErrors([&] { refuseUnknownRun(*connection_->database, connection_->path, number); });
    }
    return std::move(found.front());
}

SnapshotPtr SessionReader::overview(RunNumber number) const {
    const SavedRun saved = run(number);
    // The overview is read before the inputs, so that they hold every endpoint in it even if the run is being written.
    const auto blobs = connection_->strings("SELECT overview FROM overviews WHERE run = ?", saved.info.number);
    auto snapshot = std::make_shared<Snapshot>(connection_->inputs(saved.info, false));
    snapshot->depth = Depth::Curves;
    snapshot->strategy = saved.info.strategy;
    snapshot->totals = saved.totals;
    if (!blobs.empty()) {
        connection_->withPathInErrors([&] { decodeOverview(blobs.front(), *snapshot); });
    }
    snapshot->endpoints.resize(snapshot->inputs.catalog().endpoints().size());
    return snapshot;
}

Scenario SessionReader::scenario(RunNumber number) const {
    return connection_->scenario(run(number).info, true);
}

void SessionReader::readAdditions(RunNumber number, const std::function<void(const Addition&)>& take,
                                  std::size_t skipped) const {
    connection_->readAdditions(run(number).info.number, true, take, static_cast<int>(skipped) + 1);
}

RunInputs SessionReader::inputs(RunNumber number) const {
    return connection_->inputs(run(number).info, true);
}

WatchLog SessionReader::watchLog(RunNumber number) const {
    return connection_->watchLog(run(number).info.number);
}

std::string SessionReader::watchModel(RunNumber number) const {
    const std::string blob = property(number, waitModelKey).value_or("");
    return connection_->withPathInErrors([&] { return decodeWatchModel(blob); });
}

std::vector<std::string> SessionReader::eventBlocks(RunNumber number, std::size_t first) const {
    return connection_->strings("SELECT block FROM events WHERE run = ? AND position >= ? ORDER BY position",
                                run(number).info.number, static_cast<std::int64_t>(first));
}

std::vector<LaunchIntent> SessionReader::intents(RunNumber number) const {
    const auto read = [](const SQLite::Statement& row) {
        return LaunchIntent{{TaskId(row.getColumn(0).getUInt()), row.getColumn(1).getUInt()},
                            EndpointId(row.getColumn(2).getUInt()),
                            row.getColumn(3).getString()};
    };
    return connection_->select(
        read, "SELECT task, attempt, endpoint, detail FROM intents WHERE run = ? ORDER BY task, attempt",
        run(number).info.number);
}

std::optional<std::string> SessionReader::property(RunNumber number, std::string_view key) const {
    const auto values = connection_->strings("SELECT value FROM properties WHERE run = ? AND key = ?",
                                             run(number).info.number, std::string(key));
    return values.empty() ? std::nullopt : std::optional(values.front());
}

std::string SessionReader::learnedModels() const {
    const auto values = connection_->strings("SELECT value FROM properties WHERE run = 0 AND key = 'learned'");
    return values.empty() ? std::string() : values.front();
}

void SessionReader::copyTo(const std::filesystem::path& target) const {
    namespace fs = std::filesystem;
    std::error_code error;
    if (fs::equivalent(connection_->path, target, error) || SessionLock::isHeld(target) ||
        fs::exists(target.string() + "-wal", error)) {
        throw InputError("that session is in use", "Choose another name for the copy.", {target.string()});
    }
    const fs::path draft = fs::absolute(target).string() + ".part";
    try {
        fs::remove(draft);
        SQLite::Statement copy(*connection_->database, "VACUUM INTO ?");
        copy.bind(1, draft.string());
        copy.exec();
        fs::permissions(draft, fs::status(connection_->path).permissions() | fs::perms::owner_write);
        fs::rename(draft, target);
    } catch (const std::exception& failure) {
        fs::remove(draft, error);
        throw EnvironmentError(fmt::format("cannot write {}: {}", target.string(), failure.what()));
    }
}

} // namespace signalbox
