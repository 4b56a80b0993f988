#pragma once

#include "core/model/units.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace signalbox {

struct TransferSample {
    Bytes size;
    Duration time{};

    bool operator==(const TransferSample&) const = default;
};

/// Measurements of transfers from one site to another.
struct TransferPrior {
    std::string from;
    std::string to;
    std::vector<TransferSample> samples;
    /// seconds = w0 + w1*bytes + w2*ln(bytes). Without them the samples are fitted.
    std::optional<std::array<double, 3>> weights;

    bool operator==(const TransferPrior&) const = default;
};

struct ImportPrior {
    std::string package;
    std::string group;
    Duration time{};

    bool operator==(const ImportPrior&) const = default;
};

/// What the predictors know before a run's first result.
struct Priors {
    std::vector<TransferPrior> transfers; ///< From the file named by `transfer_model`.
    std::vector<ImportPrior> imports;     ///< From the file named by `import_model`.
    std::string learned;                  ///< What earlier live runs learned, as Models::save() wrote it.

    bool operator==(const Priors&) const = default;
};

} // namespace signalbox
