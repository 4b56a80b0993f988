#pragma once

#include "core/store/session.h"

namespace signalbox {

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

std::string encodeSubmittedTasks(std::span<const SubmittedTask> tasks);
std::vector<SubmittedTask> decodeSubmittedTasks(std::string_view blob);

} // namespace signalbox
