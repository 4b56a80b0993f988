#pragma once

#include "core/store/session.h"

namespace signalbox {

namespace archive {
class Decoder;
class Encoder;
} // namespace archive

/// A row of the table of inputs. The tasks are apart from the rest, so that an overview need not read them.
struct InputBlobs {
    std::string kind; ///< "scenario", "tasks" or "endpoint".
    std::string head;
    std::string tasks;
};

InputBlobs encodeInput(const Scenario& scenario);
InputBlobs encodeInput(const Addition& addition);

/// If `blobs.tasks` is empty, the workload has its tables of names and no rows.
Scenario decodeScenario(const InputBlobs& blobs);
Addition decodeAddition(const InputBlobs& blobs);

/// One job of a log, with names in place of the ids of its function, user and partition.
void encodeLoggedJob(archive::Encoder& encoder, const Workload& log, TaskId job);
/// Adds it to the log.
void decodeLoggedJob(archive::Decoder& decoder, Workload& log);

std::string encodeSubmittedTasks(std::span<const SubmittedTask> tasks);
std::vector<SubmittedTask> decodeSubmittedTasks(std::string_view blob);

} // namespace signalbox
