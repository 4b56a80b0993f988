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
    std::string name;
    for (std::uint32_t berth = 0; lines >> berth >> name;) {
        if (berth < context.endpoint.access.pilot->max && couldName(name)) {
            intents_.push_back({name, BerthId(berth)});
        }
    }
}

bool PilotLedger::couldName(std::string_view name) const {
    return name.starts_with(stem_) &&
           name.find_first_not_of("0123456789abcdef", stem_.size()) == std::string_view::npos;
}

PilotIntent PilotLedger::add(BerthId berth) {
    constexpr std::size_t suffixLength = 10;
    std::vector<PilotIntent> all = intents_;
    all.push_back({stem_ + posix::randomToken().substr(0, suffixLength), berth});
    std::string lines;
    for (const PilotIntent& intent : all) {
        lines += fmt::format("{} {}\n", intent.berth.index(), intent.name);
    }
    writeDurably(file_, lines);
    intents_ = std::move(all);
    return intents_.back();
}

} // namespace signalbox
