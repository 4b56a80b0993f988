#pragma once

#include "core/model/units.h"

#include <SQLiteCpp/Database.h>
#include <sqlite3.h>

#include <concepts>
#include <optional>
#include <string_view>

namespace signalbox {

/// Marks a string as bytes rather than text.
struct BlobValue {
    const std::string& bytes;
};

/// A statement that changes a session. It binds through SQLite's own interface, without copying text, because this is
/// where saving a large run spends its time.
class WriteStatement {
public:
    WriteStatement(SQLite::Database& database, const std::string& sql) : database_(database.getHandle()) {
        check(sqlite3_prepare_v2(database_, sql.c_str(), -1, &statement_, nullptr));
    }
    WriteStatement(const WriteStatement&) = delete;
    WriteStatement& operator=(const WriteStatement&) = delete;
    ~WriteStatement() { sqlite3_finalize(statement_); }

    /// Returns how many rows changed.
    template <typename... Values>
    int run(const Values&... values) {
        int column = 0;
        (check(bind(++column, values)), ...);
        check(sqlite3_step(statement_), SQLITE_DONE);
        sqlite3_reset(statement_);
        return sqlite3_changes(database_);
    }

private:
    void check(int result, int expected = SQLITE_OK) const {
        if (result != expected) {
            throw SQLite::Exception(database_, result);
        }
    }
    int bind(int column, std::integral auto value) {
        return sqlite3_bind_int64(statement_, column, static_cast<std::int64_t>(value));
    }
    int bind(int column, double value) { return sqlite3_bind_double(statement_, column, value); }
    int bind(int column, std::string_view text) {
        return sqlite3_bind_text64(statement_, column, text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8);
    }
    int bind(int column, BlobValue blob) {
        return sqlite3_bind_blob64(statement_, column, blob.bytes.data(), blob.bytes.size(), SQLITE_STATIC);
    }
    int bind(int column, Time time) {
        return bind(column, time == never ? std::nullopt : std::optional(toSeconds(time)));
    }
    template <typename Value>
    int bind(int column, const std::optional<Value>& maybe) {
        return maybe ? bind(column, *maybe) : sqlite3_bind_null(statement_, column);
    }

    sqlite3* database_;
    sqlite3_stmt* statement_ = nullptr;
};

} // namespace signalbox
