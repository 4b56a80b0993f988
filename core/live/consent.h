#pragma once

// What a user agrees to before anything from a file is run or contacted. The record of what this user has agreed to is
// in the user's data folder, never in the file. Nothing here starts or contacts anything.

#include "core/live/live_record.h"

namespace signalbox {

struct Consent {
    /// Its commands, hosts and SSH configuration as plain text in titled sections, for a dialog or a terminal. Control
    /// characters are made visible, and a long list ends with a count of the rest.
    std::string text;
    /// One for each part that decides what is run, so that changing any part needs consent again.
    std::vector<std::string> fingerprints;
    /// Of the saved run that it is about, if any. What was added to a run is remembered in a file for that run.
    std::string runToken;

    /// True if this user has launched, or granted, every part before.
    [[nodiscard]] bool given() const;
    /// Remembers the user's yes. Throws EnvironmentError.
    void grant() const;
};

/// For the Launch confirmation. An empty start folder is the working folder.
Consent consentToLaunch(const Scenario& scenario, const std::filesystem::path& startFolder = {});
/// For resuming or rerunning a saved live run, with all that was added to it.
Consent consentToResume(const std::filesystem::path& session, RunNumber run = 0);
/// For "Test endpoint".
Consent consentToTest(const Endpoint& endpoint);
/// For tasks or an endpoint that join a run.
Consent consentToAdd(const Addition& addition, const std::filesystem::path& startFolder);

// Each remembers what this user has just asked for, without describing it. They throw EnvironmentError.
void grantLaunch(const Scenario& scenario, const std::filesystem::path& startFolder);
void grantAddition(const Addition& addition, const LiveRecord& run);
void grantSettings(const Settings& settings);

} // namespace signalbox
