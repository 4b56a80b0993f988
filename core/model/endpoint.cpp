#include "core/model/endpoint.h"

#include "core/model/errors.h"

#include <algorithm>
#include <utility>

namespace signalbox {

const BackendKind& Access::kind() const {
    if (std::to_underlying(backend) >= backendKinds().size()) {
        throw InputError("an endpoint has a back end that this version lacks", "Use the Signalbox that saved it.");
    }
    const BackendKind& kind = backendKinds()[std::to_underlying(backend)];
    return pilot && kind.batchSystem ? pilotKind() : kind;
}

const std::vector<std::string>& Access::fieldWords(std::string_view name) const {
    static const std::vector<std::string> none;
    if (std::ranges::count(allBackendFields(), name, &BackendField::name) == 0) {
        throw std::logic_error("no back end has a field named " + std::string(name));
    }
    const auto found = backendFields.find(name);
    return found == backendFields.end() ? none : found->second;
}

const std::string& Access::field(std::string_view name) const {
    static const std::string none;
    const std::vector<std::string>& words = fieldWords(name);
    return words.empty() ? none : words.front();
}

void Access::setFieldWords(std::string_view name, std::vector<std::string> words) {
    if (words.empty()) {
        backendFields.erase(std::string(name));
    } else {
        backendFields[std::string(name)] = std::move(words);
    }
}

void Access::setField(std::string_view name, const std::string& text) {
    setFieldWords(name, std::vector<std::string>(text.empty() ? 0 : 1, text));
}

Endpoint withBerths(Endpoint endpoint) {
    if (!endpoint.access.pilot) {
        return endpoint;
    }
    PilotSpec& pilot = *endpoint.access.pilot;
    if (endpoint.nodes > 1) {
        pilot.max = std::clamp(endpoint.nodes / pilot.nodes, 1U, pilot.max);
    }
    Cpus cpus = pilot.cpus.value_or(endpoint.perNode.cpus);
    if (pilot.totalCpus && cpus > Cpus{}) {
        // The fewest pilots that can hold the total, sharing it evenly in whole CPUs.
        const double perNode = pilot.totalCpus->value() / pilot.nodes;
        const double needed = std::ceil(perNode / cpus.value());
        pilot.max = static_cast<std::uint32_t>(std::clamp<double>(needed, 1, pilot.max));
        cpus = std::min(cpus, Cpus::of(std::max(1.0, std::floor(perNode / pilot.max))));
    }
    endpoint.perNode.cpus = cpus;
    endpoint.nodes = pilot.max * pilot.nodes;
    return endpoint;
}

} // namespace signalbox
