#include "core/run/guesses.h"

#include "core/analysis/phrases.h"
#include "core/analysis/recorded_states.h"
#include "core/analysis/usage_text.h"
#include "core/analysis/watch_caveats.h"
#include "core/model/vocabulary.h"
#include "core/run/recorded_nodes.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

/// Empty if every node's size was given.
std::string guessAboutMachine(const RunInputs& inputs, bool logNamesNodes) {
    const Catalog& catalog = inputs.catalog();
    std::size_t nodes = 0;
    for (const EndpointId id : catalog.endpoints().ids()) {
        nodes += sizeIsGuessed(inputs, id) ? catalog[id].nodes : 0;
    }
    if (nodes == 0) {
        return {};
    }
    const std::string_view follows = "Utilization and idle CPUs rest on this guess; hours and waits do not.";
    if (!logNamesNodes) {
        return fmt::format("The machine's size is a guess, since no file gives it. {}", follows);
    }
    if (nodes == catalog.nodeCount()) {
        return fmt::format("The machine's size is a guess: the log names {}, and each is given the most CPUs and GPUs "
                           "that jobs held on it at once. {}",
                           phrase::count(nodes, "node"), follows);
    }
    return fmt::format("No file gives the size of {} that the log names, so it is guessed as the most CPUs and GPUs "
                       "that jobs held there at once. {}",
                       phrase::count(nodes, "node"), follows);
}

/// A replay has its log's jobs, but neither their failures nor always their machine.
std::vector<std::string> replayCaveats(const Snapshot& replay) {
    const Scenario& scenario = replay.inputs.scenario();
    std::vector<std::string> caveats;
    if (machineIsMadeUp(scenario) || !std::ranges::all_of(replay.inputs.catalog().endpoints(), &Endpoint::cpusGiven)) {
        caveats.emplace_back(
            "The replay runs on a machine whose size is guessed, and its waits and utilization rest on that.");
    }
    const IdVector<TaskId, Recording>& recordings = scenario.workload->recordings;
    const auto failed = std::ranges::count_if(
        recordings.ids(), [&](TaskId id) { return replay.includes(id) && endingOf(recordings[id]) == Ending::Failed; });
    if (failed > 0) {
        caveats.push_back(
            fmt::format("In the log, {} failed. A replay runs each job for its recorded time, and counts it "
                        "as completed however it ended.",
                        phrase::count(static_cast<std::size_t>(failed), "job")));
    }
    return caveats;
}

} // namespace

bool sizeIsGuessed(const RunInputs& inputs, EndpointId endpoint) {
    return isRecorded(inputs) && !inputs.catalog()[endpoint].cpusGiven;
}

bool sizeIsGuessed(const RunInputs& inputs) {
    return isRecorded(inputs) && !std::ranges::all_of(inputs.catalog().endpoints(), &Endpoint::cpusGiven);
}

std::vector<std::string> guessesAbout(const RunInputs& inputs) {
    if (!isRecorded(inputs)) {
        return {};
    }
    RecordedHosts hosts(inputs.catalog());
    std::map<Placement, std::size_t> jobs;
    bool logNamesNodes = false;
    const IdVector<TaskId, Recording>& recordings = inputs.scenario().workload->recordings;
    for (const TaskId id : recordings.ids()) {
        if (recordings[id].start != never) {
            ++jobs[hosts.placementOf(inputs.task(id), recordings[id])];
            logNamesNodes = logNamesNodes || !hosts.nodesOf(recordings[id]).empty();
        }
    }
    std::vector<std::string> guesses{guessAboutMachine(inputs, logNamesNodes)};
    const auto add = [&](Placement placement, fmt::format_string<std::string> sentence) {
        if (jobs[placement] > 0) {
            guesses.push_back(
                fmt::format(sentence, phrase::count(jobs[placement], vocabularyOf(inputs.scenario()).task.one)));
        }
    };
    add(Placement::NodesGuessed, "The nodes of {} are guessed: the log names none of this machine's.");
    add(Placement::SomeNodesGuessed, "Some of the nodes of {} are guessed: the log does not name them all.");
    add(Placement::SplitGuessed,
        "For {} on several nodes, the split of CPUs, memory and GPUs between them is guessed.");
    std::erase(guesses, "");
    return guesses;
}

std::vector<std::string> caveatsAbout(const Snapshot& run) {
    if (!isRecorded(run.inputs)) {
        return isClusterLog(run.inputs.scenario()) ? replayCaveats(run) : std::vector<std::string>();
    }
    std::vector<std::string> caveats = watchCaveats(run);
    std::ranges::move(guessesAbout(run.inputs), std::back_inserter(caveats));
    caveats.push_back(incompleteLogSentence(run));
    if (const std::size_t unstated = run.totals.recorded[Ending::Unstated]; unstated > 0) {
        caveats.push_back(fmt::format("The log does not say how {} ended, so it may hide failures.",
                                      phrase::count(unstated, vocabularyOf(run.inputs.scenario()).task.one)));
    }
    std::erase(caveats, "");
    return caveats;
}

std::string guessAbout(const RunInputs& inputs, TaskId task) {
    const Recording* recording = isRecorded(inputs) ? inputs.recording(task) : nullptr;
    if (recording == nullptr || recording->start == never) {
        return {};
    }
    switch (RecordedHosts(inputs.catalog()).placementOf(inputs.task(task), *recording)) {
    case Placement::NodesGuessed:
        return recording->host.empty()
                   ? "Its nodes are a guess: the log names none."
                   : fmt::format("Its nodes are a guess: the log names {}, which this machine lacks.", recording->host);
    case Placement::SomeNodesGuessed:
        return fmt::format("The log names only {}; its other nodes are a guess.", recording->host);
    case Placement::SplitGuessed:
        return "The log names its nodes; how much of each it held is a guess.";
    case Placement::Known:
        break;
    }
    return {};
}

} // namespace signalbox
