#include "core/store/database.h"

#include "core/formats/inspect.h"
#include "core/model/errors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace signalbox {
namespace {

namespace fs = std::filesystem;

/// "SgBx".
constexpr int applicationId = 0x53674278;

/// Step N takes a file from format N to N + 1. A step never changes once released. Readers do not migrate, so a step
/// may add tables and columns but must leave what is there readable.
constexpr std::array migrations{R"(
CREATE TABLE runs (
    run INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL, notes TEXT NOT NULL, strategy TEXT NOT NULL, mode TEXT NOT NULL, seed INTEGER NOT NULL,
    command TEXT NOT NULL, ignored TEXT NOT NULL, started_ms INTEGER NOT NULL, progress TEXT NOT NULL,
    tasks INTEGER NOT NULL, completed INTEGER NOT NULL DEFAULT 0, makespan_s REAL, mean_wait_s REAL, mean_jct_s REAL,
    totals BLOB);
CREATE TABLE tasks (
    run INTEGER NOT NULL, position INTEGER NOT NULL,
    id TEXT NOT NULL, function TEXT NOT NULL, user TEXT, state TEXT NOT NULL, endpoint TEXT,
    cpus REAL, memory_mib REAL, gpus REAL,
    arrival_s REAL, sent_s REAL, start_s REAL, finish_s REAL, deadline_s REAL, missed INTEGER,
    eta_s REAL, eta_low_s REAL, eta_high_s REAL, attempts INTEGER, exit_code INTEGER, reason TEXT,
    PRIMARY KEY (run, position)) WITHOUT ROWID;
CREATE TABLE inputs (
    run INTEGER NOT NULL, position INTEGER NOT NULL, kind TEXT NOT NULL, head BLOB NOT NULL, tasks BLOB NOT NULL,
    PRIMARY KEY (run, position));
CREATE TABLE events (run INTEGER NOT NULL, position INTEGER NOT NULL, block BLOB NOT NULL, PRIMARY KEY (run, position));
CREATE TABLE overviews (run INTEGER PRIMARY KEY, overview BLOB NOT NULL);
CREATE TABLE intents (
    run INTEGER NOT NULL, task INTEGER NOT NULL, attempt INTEGER NOT NULL, endpoint INTEGER NOT NULL,
    detail BLOB NOT NULL, PRIMARY KEY (run, task, attempt)) WITHOUT ROWID;
CREATE TABLE properties (run INTEGER NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, PRIMARY KEY (run, key));
)"};

constexpr int presentFormat = migrations.size();

int pragmaOf(SQLite::Database& database, const std::string& name) {
    return database.execAndGet("PRAGMA " + name).getInt();
}

[[noreturn]] void refuseForeign(const fs::path& path) {
    throw InputError("this is not a Signalbox session", "Choose a session, or a name that is not in use for a new one.",
                     {path.string()});
}

[[noreturn]] void refuseTruncated(const fs::path& path) {
    throw InputError("the session is truncated or damaged",
                     "Copy it again from its source, or restore it from a backup.", {path.string()});
}

bool hasSidecar(const fs::path& path, std::string_view suffix) {
    std::error_code error;
    return fs::exists(fs::weakly_canonical(path, error) += suffix, error);
}

/// Returns its format, which is 0 for a database with nothing in it.
int checkFormat(SQLite::Database& database, const fs::path& path) {
    const int id = pragmaOf(database, "application_id");
    if (id == 0 && database.execAndGet("SELECT count(*) FROM sqlite_master").getInt() == 0) {
        return 0;
    }
    if (id != applicationId) {
        refuseForeign(path);
    }
    const int format = pragmaOf(database, "user_version");
    if (format > presentFormat) {
        throw InputError(
            fmt::format("the session is of format {}, from a newer Signalbox; this one reads up to format {}", format,
                        presentFormat),
            "Open it with that version.", {path.string()});
    }
    // SQLite notices missing pages, but not a last page that is cut short.
    if (!hasSidecar(path, "-wal") &&
        fs::file_size(path) % static_cast<unsigned>(pragmaOf(database, "page_size")) != 0) {
        refuseTruncated(path);
    }
    return format;
}

/// As a URI, so that a file named ":memory:" or "file:x" is still a file.
std::unique_ptr<SQLite::Database> connect(const fs::path& path, int flags, std::string_view query = {}) {
    std::string uri = "file://";
    for (const unsigned char letter : fs::absolute(path).string()) {
        uri += letter == '/' ? "/" : fmt::format("%{:02x}", letter);
    }
    return std::make_unique<SQLite::Database>(uri.append(query), flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
                                              static_cast<int>(lockTimeout.count()));
}

} // namespace

bool isNetworkFileSystem(std::uint32_t kind) {
    constexpr std::array<std::uint32_t, 11> kinds{
        0x6969,     // NFS
        0x517B,     // SMB
        0xFE534D42, // SMB 2
        0xFF534D42, // CIFS
        0x5346414F, // AFS
        0x00C36400, // Ceph
        0x0BD00BD0, // Lustre
        0x47504653, // GPFS
        0x19830326, // BeeGFS
        0x65735546, // FUSE: sshfs, rclone, virtiofs and others
        0x01021997, // 9p: the host's folders in WSL and in virtual machines
    };
    return std::ranges::find(kinds, kind) != kinds.end();
}

std::unique_ptr<SQLite::Database> openForReading(const fs::path& path) try {
    std::error_code error;
    if (!fs::is_regular_file(path, error)) {
        throw InputError(fs::exists(path, error) ? "this is not a file" : "there is no such session", "Check the path.",
                         {path.string()});
    }
    // Without a log beside it and a way to make one, SQLite would refuse a file that was left in WAL mode.
    const bool immutable = access(fs::canonical(path).parent_path().c_str(), W_OK) != 0 && !hasSidecar(path, "-wal") &&
                           !hasSidecar(path, ".lock");
    auto database = connect(path, SQLITE_OPEN_READONLY, immutable ? "?immutable=1" : "");
    if (checkFormat(*database, path) == 0) {
        refuseForeign(path);
    }
    return database;
} catch (const SQLite::Exception& error) {
    explainFailure(path, error);
}

std::unique_ptr<SQLite::Database> openForWriting(const fs::path& path) try {
    std::error_code error;
    if (fs::exists(path, error)) {
        // SQLite takes a file of one byte for an empty database.
        if (!fs::is_regular_file(path, error) || fs::file_size(path, error) == 1) {
            refuseForeign(path);
        }
        // Check read-only first, since a writing connection would checkpoint another program's log. That cannot be done
        // if a journal is waiting to be rolled back.
        if (!hasSidecar(path, "-journal")) {
            checkFormat(*connect(path, SQLITE_OPEN_READONLY), path);
        }
        if (access(path.c_str(), W_OK) != 0) {
            throw EnvironmentError(path.string() + ": the session is read-only. Make it writable, or choose another.");
        }
    }
    auto database = connect(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    const int format = checkFormat(*database, path);
    if (format == 0) {
        database->exec("PRAGMA auto_vacuum = INCREMENTAL");
    }
    if (format < presentFormat) {
        database->exec(fmt::format("BEGIN IMMEDIATE; {}; PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                                   fmt::join(std::span(migrations).subspan(static_cast<std::size_t>(format)), ";"),
                                   applicationId, presentFormat));
    }
    // A write-ahead log needs shared memory, which network file systems cannot give.
    struct statfs system{};
    const bool onNetwork =
        statfs(path.c_str(), &system) == 0 && isNetworkFileSystem(static_cast<std::uint32_t>(system.f_type));
    // Commits are few and large, so each can afford to reach the disk.
    database->exec(fmt::format("PRAGMA journal_mode = {}; PRAGMA synchronous = FULL; PRAGMA cache_size = -2000",
                               onNetwork ? "DELETE" : "WAL"));
    return database;
} catch (const SQLite::Exception& error) {
    explainFailure(path, error);
}

void foldLogIntoFile(SQLite::Database& database) noexcept {
    sqlite3_busy_timeout(database.getHandle(), 0);
    database.tryExec("PRAGMA wal_checkpoint(TRUNCATE)");
    database.tryExec("PRAGMA journal_mode = DELETE");
}

void explainFailure(const fs::path& path, const SQLite::Exception& error) {
    const auto failure = [&](std::string_view text) {
        return EnvironmentError(fmt::format("{}: {}", path.string(), text));
    };
    switch (error.getErrorCode() & 0xFF) {
    case SQLITE_NOTADB:
        if (hasSqliteHeader(path)) {
            refuseTruncated(path);
        }
        refuseForeign(path);
    case SQLITE_CORRUPT:
    case SQLITE_ERROR:
        refuseTruncated(path);
    case SQLITE_FULL:
        throw failure("the disk is full, so the session is saved only up to here. Free some space.");
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        throw failure("another program has the session locked. Close it there and try again.");
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
        throw failure("the session or its folder is read-only, or cannot be opened. Check its permissions.");
    default:
        throw failure(fmt::format("the session cannot be read or written ({}). Check the disk.", error.what()));
    }
}

void refuseUnknownRun(SQLite::Database& database, const fs::path& path, RunNumber number) {
    const std::string known =
        database.execAndGet("SELECT group_concat(run, ', ') FROM (SELECT run FROM runs ORDER BY run)").getString();
    if (known.empty()) {
        throw InputError("the session has no runs", "Run something with it first.", {path.string()});
    }
    throw InputError(fmt::format("the session has no run {}", number), fmt::format("It has: {}.", known),
                     {path.string()});
}

} // namespace signalbox
