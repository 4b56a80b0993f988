#include "core/store/session_writer.h"

#include "core/analysis/sentences.h"
#include "core/model/errors.h"
#include "core/store/input_codec.h"
#include "core/store/summary_codec.h"
#include "core/store/watch_update.h"
#include "core/store/write_queue.h"
#include "core/store/write_statement.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace signalbox {
namespace {

/// Returns how many rows changed.
template <typename... Values>
int change(SQLite::Database& database, const std::string& sql, const Values&... values) {
    return WriteStatement(database, sql).run(values...);
}

void insertInput(SQLite::Database& database, RunNumber run, const InputBlobs& input) {
    change(database,
           "INSERT INTO inputs (run, position, kind, head, tasks) "
           "VALUES (?1, (SELECT coalesce(max(position) + 1, 0) FROM inputs WHERE run = ?1), ?2, ?3, ?4)",
           run, input.kind, BlobValue{input.head}, BlobValue{input.tasks});
}

void writeTaskRows(SQLite::Database& database, RunNumber run, const RunInputs& inputs,
                   std::span<const TaskUpdate> tasks) {
    using Text = std::optional<std::string_view>;
    WriteStatement rows(database,
                        "REPLACE INTO tasks (run, position, id, function, user, state, endpoint, cpus, memory_mib, "
                        "gpus, arrival_s, sent_s, start_s, finish_s, deadline_s, missed, eta_s, eta_low_s, "
                        "eta_high_s, attempts, exit_code, reason) "
                        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    const Catalog& catalog = inputs.catalog();
    // Sorted by key, the rows fill the table's pages in order. Only a task's last update is written.
    std::vector<std::pair<TaskId, std::size_t>> order;
    for (const TaskUpdate& update : tasks) {
        order.emplace_back(update.id, order.size());
    }
    std::ranges::sort(order);
    for (std::size_t next = 0; next < order.size(); ++next) {
        const auto& [id, record] = tasks[order[next].second];
        if (next + 1 < order.size() && order[next + 1].first == id) {
            continue;
        }
        const Task task = inputs.task(id);
        const std::string reason = whyEnded(inputs, id, record);
        rows.run(run, id.index(), inputs.taskName(id), catalog[task.function].name,
                 task.user ? Text(catalog.users()[task.user]) : Text(), nameOf(record.phase),
                 record.endpoint ? Text(catalog[record.endpoint].name) : Text(), task.request.cpus.value(),
                 toMebibytes(task.request.memory), task.request.gpus.value(), task.arrival, record.sent, record.start,
                 record.finish, task.deadline(), record.missed, record.eta.expected, record.eta.low, record.eta.high,
                 record.attempts, record.exitCode, reason.empty() ? Text() : Text(reason));
    }
}

RunNumber insertRun(SQLite::Database& database, const RunInfo& info, std::size_t tasks) {
    change(database,
           "INSERT INTO runs (name, notes, strategy, mode, seed, command, ignored, started_ms, progress, tasks) "
           "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           info.name, info.notes, info.strategy, modeNameOf(info), info.seed, info.command,
           fmt::format("{}", fmt::join(info.ignored, "\n")), info.startedAt, nameOf(info.progress), tasks);
    const auto run = static_cast<RunNumber>(database.getLastInsertRowid());
    change(database, "INSERT INTO properties VALUES (?, 'rehearsal', ?)", run, info.rehearsal ? 1 : 0);
    return run;
}

void writeSummary(SQLite::Database& database, RunNumber run, const RunSummary& summary, RunProgress progress) {
    const Totals& totals = summary.totals;
    change(database,
           "UPDATE runs SET progress = ?, tasks = ?, completed = ?, makespan_s = ?, mean_wait_s = ?, "
           "mean_jct_s = ?, totals = ? WHERE run = ?",
           nameOf(progress), totals.tasks.total, totals.tasks.completed, totals.makespan,
           specOf(Metric::MeanWait).of(totals), specOf(Metric::MeanJct).of(totals), BlobValue{encodeTotals(totals)},
           run);
    change(database, "REPLACE INTO overviews (run, overview) VALUES (?, ?)", run, BlobValue{encodeOverview(summary)});
}

void writeProperty(SQLite::Database& database, RunNumber run, std::string_view key, const std::string& value) {
    change(database, "REPLACE INTO properties (run, key, value) VALUES (?, ?, ?)", run, key, BlobValue{value});
}

void writeWatchUpdate(SQLite::Database& database, RunNumber run, const WatchUpdate& update) {
    for (const auto& [position, blob] : update.parts) {
        change(database, "REPLACE INTO inputs (run, position, kind, head, tasks) VALUES (?, ?, 'watch', ?, x'')", run,
               position, BlobValue{blob});
    }
    writeTaskRows(database, run, update.snapshot->inputs, update.tasks);
    change(database, "DELETE FROM inputs WHERE run = ? AND position >= ?", run, update.partCount);
    change(database, "DELETE FROM tasks WHERE run = ? AND position >= ?", run, update.snapshot->tasks.size());
    if (update.model) {
        writeProperty(database, run, waitModelKey, *update.model);
    }
    writeProperty(database, run, watchRecordKey, update.record);
    // Forgotten jobs give their space back, and so does the write-ahead log after a poll that rewrote everything.
    database.exec("PRAGMA incremental_vacuum; PRAGMA journal_size_limit = 4194304");
}

/// The writers of this process. An expired entry is one that is still closing.
struct OpenWriters {
    std::mutex mutex;
    std::condition_variable closed;
    std::map<std::filesystem::path, std::weak_ptr<SessionWriter>> byPath;
};

OpenWriters& openWriters() {
    static OpenWriters writers;
    return writers;
}

} // namespace

class SessionWriter::Worker {
public:
    explicit Worker(const std::filesystem::path& path) : queue(path) {}

    void setText(RunNumber run, std::string_view column, const std::string& text) {
        queue
            .commit([&](SQLite::Database& database) {
                if (change(database, fmt::format("UPDATE runs SET {} = ? WHERE run = ?", column), text, run) == 0) {
                    refuseUnknownRun(database, queue.path(), run);
                }
            })
            .get();
    }

    void setProgress(SQLite::Database& database, RunNumber run, const RunSummary& summary, RunProgress progress) {
        writeSummary(database, run, summary, progress);
        if (progress == RunProgress::Unfinished) {
            activeRuns.insert(run);
        } else {
            activeRuns.erase(run);
        }
    }

    std::set<RunNumber> activeRuns; ///< Runs that are being written. Only the queue's thread uses it.
    WriteQueue queue;
};

SessionWriter::SessionWriter(const std::filesystem::path& path) : worker_(std::make_unique<Worker>(path)) {}

SessionWriter::~SessionWriter() = default;

std::shared_ptr<SessionWriter> SessionWriter::open(const std::filesystem::path& path) {
    const std::filesystem::path key = canonicalSessionPath(path);
    OpenWriters& writers = openWriters();
    std::unique_lock guard(writers.mutex);
    while (writers.byPath.contains(key)) {
        if (std::shared_ptr<SessionWriter> shared = writers.byPath[key].lock()) {
            return shared;
        }
        writers.closed.wait(guard);
    }
    std::shared_ptr<SessionWriter> writer(new SessionWriter(path), [key, &writers](const SessionWriter* closing) {
        delete closing;
        const std::scoped_lock erasing(writers.mutex);
        writers.byPath.erase(key);
        writers.closed.notify_all();
    });
    writers.byPath[key] = writer;
    return writer;
}

bool SessionWriter::isLocked(const std::filesystem::path& path) {
    return SessionLock::isHeld(path);
}

const std::filesystem::path& SessionWriter::path() const {
    return worker_->queue.path();
}

std::string SessionWriter::problem() const {
    return worker_->queue.problem();
}

void SessionWriter::waitForLocks() {
    worker_->queue.waitForLocks();
}

std::chrono::milliseconds SessionWriter::lockedFor() const {
    return worker_->queue.lockedFor();
}

RunNumber SessionWriter::beginRun(const RunInfo& info, const Scenario& scenario) {
    RunNumber run = 0;
    const auto insert = [&](SQLite::Database& database) {
        run = insertRun(database, info, scenario.workload->size());
        insertInput(database, run, encodeInput(scenario));
        worker_->activeRuns.insert(run);
    };
    worker_->queue.commit(insert).get();
    return run;
}

void SessionWriter::add(RunNumber run, Addition addition) {
    worker_->queue.post([run, addition = std::move(addition)](SQLite::Database& database) {
        insertInput(database, run, encodeInput(addition));
    });
}

void SessionWriter::appendEvents(RunNumber run, std::string block) {
    const std::size_t bytes = block.size();
    worker_->queue.post(
        [run, block = std::move(block)](SQLite::Database& database) {
            change(database,
                   "INSERT INTO events (run, position, block) "
                   "VALUES (?1, (SELECT coalesce(max(position) + 1, 0) FROM events WHERE run = ?1), ?2)",
                   run, BlobValue{block});
        },
        bytes);
}

void SessionWriter::saveTasks(RunNumber run, RunInputs inputs, std::vector<TaskUpdate> tasks) {
    const std::size_t bytes = tasks.size() * sizeof(TaskUpdate);
    worker_->queue.post([run, inputs = std::move(inputs), tasks = std::move(tasks)](
                            SQLite::Database& database) { writeTaskRows(database, run, inputs, tasks); },
                        bytes);
}

void SessionWriter::saveSummary(RunNumber run, RunSummary summary, RunProgress progress) {
    worker_->queue.post([run, summary = std::move(summary), progress, worker = worker_.get()](
                            SQLite::Database& database) { worker->setProgress(database, run, summary, progress); });
}

RunNumber SessionWriter::saveWatch(const RunInfo& info, const WatchUpdate& update) {
    RunNumber run = info.number;
    const auto save = [&](SQLite::Database& database) {
        if (run == 0) {
            run = insertRun(database, info, 0);
        } else if (change(database, "UPDATE runs SET mode = mode WHERE run = ? AND mode = 'watched'", run) == 0) {
            refuseUnknownRun(database, path(), run);
        }
        worker_->setProgress(database, run, *update.snapshot, info.progress);
        writeWatchUpdate(database, run, update);
    };
    worker_->queue.commit(save).get();
    return run;
}

void SessionWriter::addIntents(RunNumber run, std::vector<LaunchIntent> intents) {
    const std::size_t bytes = intents.size() * sizeof(LaunchIntent);
    worker_->queue.post(
        [run, intents = std::move(intents)](SQLite::Database& database) {
            for (const LaunchIntent& intent : intents) {
                change(database, "REPLACE INTO intents (run, task, attempt, endpoint, detail) VALUES (?, ?, ?, ?, ?)",
                       run, intent.attempt.task.index(), intent.attempt.number, intent.endpoint.index(),
                       BlobValue{intent.detail});
            }
        },
        bytes);
}

void SessionWriter::setProperty(RunNumber run, std::string key, std::string value) {
    worker_->queue.post([run, key = std::move(key), value = std::move(value)](SQLite::Database& database) {
        writeProperty(database, run, key, value);
    });
}

void SessionWriter::saveLearnedModels(std::string models) {
    setProperty(0, "learned", std::move(models));
}

std::future<void> SessionWriter::sync(std::function<void()> done) {
    return worker_->queue.commit({}, std::move(done));
}

void SessionWriter::rename(RunNumber run, const std::string& name) {
    worker_->setText(run, "name", name);
}

void SessionWriter::annotate(RunNumber run, const std::string& notes) {
    worker_->setText(run, "notes", notes);
}

void SessionWriter::remove(RunNumber run) {
    const auto erase = [&](SQLite::Database& database) {
        if (worker_->activeRuns.contains(run)) {
            throw InputError(fmt::format("run {} is still going", run), "Stop it first.", {path().string()});
        }
        if (change(database, "DELETE FROM runs WHERE run = ?", run) == 0) {
            refuseUnknownRun(database, path(), run);
        }
        for (const char* table : {"tasks", "inputs", "events", "overviews", "intents", "properties"}) {
            change(database, fmt::format("DELETE FROM {} WHERE run = ?", table), run);
        }
        database.exec("PRAGMA incremental_vacuum");
    };
    worker_->queue.commit(erase).get();
}

} // namespace signalbox
