#pragma once

#include "core/formats/generator.h"
#include "core/formats/native/scenario_window.h"

namespace signalbox::formats {

/// The value of the `schema` key that this version writes, and the highest that it reads.
inline constexpr std::uint64_t scenarioSchema = 1;

const std::vector<std::string>& scenarioKeys();

/// A scenario file as it is written, before the files that it names are read.
struct ScenarioFile {
    LoadedScenario loaded;
    std::filesystem::path endpointsFile;
    std::filesystem::path functionsFile;
    Node tasks;
    Node matrix;
    Node generate;
    double load = 1;
    ScenarioWindow window;
};

bool isScenario(Input& input, FileKind expected);
/// Throws InputError.
ScenarioFile readScenarioFile(Input& input);

/// The `generate` key.
GeneratorSpec generatorSpecFrom(const Node& node, std::uint64_t defaultSeed);

bool isTransferModel(Input& input, FileKind expected);
bool isImportModel(Input& input, FileKind expected);
/// Delta's model files, and the `priors` key, which has the keys of both. They throw InputError without a file.
std::vector<TransferPrior> transferPriorsFrom(const Node& root);
std::vector<ImportPrior> importPriorsFrom(const Node& root);
/// Null if there are none.
Node nodeOf(const Priors& priors);

/// Reads the file that `transfer_model` or `import_model` names into the priors; an empty path clears them.
void loadModel(Priors& priors, std::string_view setting, const std::string& path);
bool isModelSetting(std::string_view setting);

/// The function names that a value of the `workloads` setting gives, or the default ones.
std::vector<std::string> workloadNames(const Settings& settings);

} // namespace signalbox::formats
