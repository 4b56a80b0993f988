#pragma once

// Remedies that name a flag or a command of Signalbox, each with what a user of the window should do instead.
//
// A message always holds the terminal's words, since it may be saved, or sent to another process, before anyone reads
// it. The window exchanges them as it shows the message.

#include <cstdint>
#include <string>
#include <string_view>

namespace signalbox {

enum class Advice : std::uint8_t {
    GiveEndpoints,
    NameOwnEndpoints,
    ExportAsEndpoints,
    OnlyAsEndpoints,
    OpenAsEndpoints,
    OpenAsFunctions,
    OpenAsTrace,
    NameModel,
    NameFormat,
    CheckFormat,
    ReadAsTable,
    MapColumns,
    CorrectColumns,
    OrderOfDates,
    ArrivalsInDays,
    SetTimeZone,
    ChooseCluster,
    TakePart,
    SetAndCompare,
    OnlyWithSet,
    CollectLimits,
    LaunchInstead,
    GiveTasks,
    StartLiveRun,
    Rerun,
    AgreeToCommands,
    ResumeWhenFixed,
    ReadWholeOutput,
    StartWatch,
    StopWatch,
    AgreeToWatch,
    SessionForCluster,
};

/// In the terminal's words. Some are sentences and some clauses; see the table.
std::string advise(Advice advice);

/// The message, with each piece of advice in it exchanged for the window's.
std::string withWindowAdvice(std::string_view message);

} // namespace signalbox
