#pragma once

// Opening a session's SQLite file, and its schema.

#include "core/store/session.h"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

namespace signalbox {

/// How long a connection waits for another program to unlock the session.
inline constexpr std::chrono::milliseconds lockTimeout{20'000};

/// By the number that statfs() gives.
bool isNetworkFileSystem(std::uint32_t kind);

/// Checks that the file is a whole session of a format that this program knows.
std::unique_ptr<SQLite::Database> openForReading(const std::filesystem::path& path);

/// Creates the file or brings it up to the present format. The caller holds its SessionLock.
std::unique_ptr<SQLite::Database> openForWriting(const std::filesystem::path& path);

/// Folds the write-ahead log into the file, unless someone is reading it, so that a closed session is one file that
/// can be copied, or opened from a read-only folder.
void foldLogIntoFile(SQLite::Database& database) noexcept;

/// Throws the InputError or EnvironmentError that tells a user what SQLite's error means.
[[noreturn]] void explainFailure(const std::filesystem::path& path, const SQLite::Exception& error);

/// Throws InputError, listing the runs that there are.
[[noreturn]] void refuseUnknownRun(SQLite::Database& database, const std::filesystem::path& path, RunNumber number);

} // namespace signalbox
