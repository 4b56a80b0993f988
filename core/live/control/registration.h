#pragma once

#include "core/model/run_inputs.h"

#include <QJsonArray>

#include <filesystem>

namespace signalbox {

/// Reads the functions of a `register` request: each has a scenario's fields, and may have `pickled`. Those that the
/// catalog has already are left out. Throws InputError, also if it has another function of the same name.
std::vector<FunctionEntry> functionsToRegister(const QJsonArray& given, const std::filesystem::path& folder,
                                               const Catalog& catalog);

} // namespace signalbox
