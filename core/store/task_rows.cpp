#include "core/store/task_rows.h"

#include "core/analysis/sentences.h"

#include <sqlite3.h>

namespace signalbox {
namespace {

/// Binds one column after another through SQLite's own interface: this is where saving a large run spends its time.
class RowInserter {
public:
    RowInserter(SQLite::Database& database, const char* sql) : database_(database.getHandle()) {
        check(sqlite3_prepare_v2(database_, sql, -1, &statement_, nullptr), SQLITE_OK);
    }
    RowInserter(const RowInserter&) = delete;
    RowInserter& operator=(const RowInserter&) = delete;
    ~RowInserter() { sqlite3_finalize(statement_); }

    /// Text is not copied, so it must outlive the call.
    template <typename... Values>
    void insert(const Values&... values) {
        int column = 0;
        (bind(++column, values), ...);
        check(sqlite3_step(statement_), SQLITE_DONE);
        sqlite3_reset(statement_);
    }

private:
    void check(int result, int expected) const {
        if (result != expected) {
            throw SQLite::Exception(database_, result);
        }
    }
    void bind(int column, std::integral auto value) { sqlite3_bind_int64(statement_, column, value); }
    void bind(int column, double value) { sqlite3_bind_double(statement_, column, value); }
    void bind(int column, std::string_view text) {
        sqlite3_bind_text64(statement_, column, text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8);
    }
    void bind(int column, Time time) { bind(column, time == never ? std::nullopt : std::optional(toSeconds(time))); }
    template <typename Value>
    void bind(int column, const std::optional<Value>& maybe) {
        if (maybe) {
            bind(column, *maybe);
        } else {
            sqlite3_bind_null(statement_, column);
        }
    }

    sqlite3* database_;
    sqlite3_stmt* statement_ = nullptr;
};

} // namespace

void writeTaskRows(SQLite::Database& database, RunNumber run, const RunInputs& inputs,
                   std::span<const TaskUpdate> tasks) {
    using Text = std::optional<std::string_view>;
    RowInserter rows(database,
                     "REPLACE INTO tasks (run, position, id, function, user, state, endpoint, cpus, memory_mib, "
                     "gpus, arrival_s, sent_s, start_s, finish_s, deadline_s, missed, eta_s, eta_low_s, "
                     "eta_high_s, attempts, exit_code, reason) "
                     "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    const Catalog& catalog = inputs.catalog();
    // In order of key they fill the table's pages one after another. Of a task's updates, the last counts.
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
        rows.insert(run, id.index(), inputs.taskName(id), catalog[task.function].name,
                    task.user ? Text(catalog.users()[task.user]) : Text(), nameOf(record.phase),
                    record.endpoint ? Text(catalog[record.endpoint].name) : Text(), task.request.cpus.value(),
                    toMebibytes(task.request.memory), task.request.gpus.value(), task.arrival, record.sent,
                    record.start, record.finish, task.deadline(), record.missed, record.eta.expected, record.eta.low,
                    record.eta.high, record.attempts, record.exitCode, reason.empty() ? Text() : Text(reason));
    }
}

} // namespace signalbox
