#pragma once

#include <filesystem>

namespace signalbox {

/// The right to write a session: a lock on the file SESSION.lock, which the kernel drops if its holder dies.
/// SQLite before 3.51.3 can lose pages when two connections checkpoint one WAL, so its own locks are not enough.
class SessionLock {
public:
    /// Throws EnvironmentError if another holds it, or the folder cannot be written.
    explicit SessionLock(const std::filesystem::path& session);
    SessionLock(const SessionLock&) = delete;
    SessionLock& operator=(const SessionLock&) = delete;
    ~SessionLock();

    static bool isHeld(const std::filesystem::path& session);

private:
    std::filesystem::path path_;
    int descriptor_ = -1;
};

/// One spelling for each file, whether or not it exists.
std::filesystem::path canonicalSessionPath(const std::filesystem::path& path);

} // namespace signalbox
