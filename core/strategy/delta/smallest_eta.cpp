#include "core/strategy/delta/exploring.h"
#include "core/strategy/rows.h"

namespace signalbox {
namespace {

class SmallestEta : public Cloned<SmallestEta, ExploringStrategy> {};

} // namespace

StrategyRow smallestEtaRow() {
    return {.name = "smallest-eta",
            .family = std::string(deltaFamily),
            .summary = "Sends each task where it is predicted to finish first, counting cold start, queue, transfer "
                       "and run time.",
            .make = [](const Settings&) { return std::make_unique<SmallestEta>(); }};
}

} // namespace signalbox
