#pragma once

// What is kept of a live run beyond its inputs and events, and where.

#include "core/backends/job.h"
#include "core/run/run_handle.h"
#include "core/store/session_reader.h"
#include "core/store/session_writer.h"

namespace signalbox {

struct LiveRecord {
    std::filesystem::path session;
    RunInfo info;
    std::string token; ///< See RunEnvironment::token.
    std::filesystem::path startFolder;
    bool stayOpen = false;
    bool served = false; ///< See LiveOptions::served. It is not saved.
    /// As last changed; empty while they are the scenario's.
    std::string strategy;
    Settings settings;

    /// Run 0 is the latest live one. Throws InputError if there is no such run, or it was not live.
    static LiveRecord read(const std::filesystem::path& session, RunNumber run);
    void save(SessionWriter& writer) const;

    /// Beside the session. Only the token comes from the session's content, and that is checked to be hexadecimal.
    [[nodiscard]] std::filesystem::path folder() const;
    [[nodiscard]] std::filesystem::path controlSocket() const { return folder() / "control"; }
    /// The members that come from settings have their defaults.
    [[nodiscard]] RunEnvironment place() const {
        return {.token = token, .folder = folder(), .startFolder = startFolder};
    }
};

/// Where a live run or a watch keeps its files and its control socket.
std::filesystem::path runFolder(const std::filesystem::path& session, RunNumber run, std::string_view token);
/// Whether a token that was read from a session is safe in a folder's name.
bool isRunToken(std::string_view token);

/// As RunHandle::output, from the files that are here now.
TaskOutput readOutput(const RunEnvironment& place, AttemptId attempt, std::size_t mostBytes);

/// Absolute; empty means the working folder.
std::filesystem::path resolveStartFolder(const std::filesystem::path& given);

/// A file in the user's data folder, which is created. Throws EnvironmentError.
std::filesystem::path userDataFile(std::string_view name);

/// Adds what a run has learned between two of its saves to what learnedModelsFor() gives, and keeps what other runs
/// have added meanwhile. Throws EnvironmentError.
void saveLearnedByUser(const std::string& before, const std::string& now);

} // namespace signalbox
