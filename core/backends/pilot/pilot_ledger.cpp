#include "core/backends/pilot/pilot_ledger.h"

#include "core/backends/durable_file.h"
#include "core/posix/posix.h"

#include <fmt/format.h>

#include <sstream>

namespace signalbox {

PilotLedger::PilotLedger(const BackendContext& context)
    : file_(context.place.folder / fmt::format("pilots-{}", context.id.index())),
      stem_(fmt::format("pilot{}.", context.id.index())) {
    std::istringstream lines(posix::readWhole(file_));
    std::string suffix;
    for (std::uint32_t berth = 0; lines >> berth >> suffix;) {
        if (berth < context.endpoint.access.pilot->max && suffix.find_first_not_of("0123456789abcdef") == suffix.npos) {
            intents_.push_back({stem_ + suffix, BerthId(berth)});
        }
    }
}

PilotIntent PilotLedger::add(BerthId berth) {
    constexpr std::size_t suffixLength = 10;
    std::vector<PilotIntent> all = intents_;
    all.push_back({stem_ + posix::randomToken().substr(0, suffixLength), berth});
    std::string lines;
    for (const PilotIntent& intent : all) {
        lines += fmt::format("{} {}\n", intent.berth.index(), intent.name.substr(stem_.size()));
    }
    writeDurably(file_, lines);
    intents_ = std::move(all);
    return intents_.back();
}

} // namespace signalbox
