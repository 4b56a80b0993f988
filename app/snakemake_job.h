#pragma once

#include <QJsonObject>

#include <filesystem>

namespace signalbox::app {

/// The task that runs a job script of Snakemake, as the control socket takes it. The script's `# properties` line gives
/// its function, parameters, CPUs, memory, GPUs, time limit and partition. Throws InputError.
QJsonObject taskOfJobScript(const std::filesystem::path& script);

} // namespace signalbox::app
