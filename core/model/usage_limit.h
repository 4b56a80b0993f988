#pragma once

#include "core/model/cluster_rules.h"
#include "core/model/resources.h"

namespace signalbox {

/// How much a job that holds this, on so many nodes, counts against a limit.
inline double countedAmount(UsageLimit::Counted counted, const Resources& held, std::size_t nodes) {
    using Counted = UsageLimit::Counted;
    switch (counted) {
    case Counted::Cpus:
        return held.cpus.value();
    case Counted::Gpus:
        return held.gpus.value();
    case Counted::Memory:
        return held.memory.value();
    case Counted::Nodes:
        return static_cast<double>(std::max<std::size_t>(nodes, 1));
    case Counted::Jobs:
        break;
    }
    return 1;
}

} // namespace signalbox
