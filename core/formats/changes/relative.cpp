#include "core/formats/changes/relative.h"

#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

Quantity quantityFrom(Bytes size) {
    return {QuantityKind::Memory, size.isUnlimited() ? std::nullopt : std::optional(size.value())};
}

Quantity quantityFrom(Duration time) {
    return {QuantityKind::Time, time == forever ? std::nullopt : std::optional(toSeconds(time))};
}

std::optional<Quantity> quantityAmong(std::initializer_list<std::pair<std::string_view, Quantity>> fields,
                                      std::string_view field) {
    const auto* found = std::ranges::find(fields, keyOf(field), [](const auto& entry) { return keyOf(entry.first); });
    return found == fields.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> sizeOfChange(const Quantity& present, std::string_view text) {
    if (text.ends_with('%')) {
        const std::optional<double> percent = parseNumber(text.substr(0, text.size() - 1));
        const double size = *present.value * percent.value_or(0) / 100;
        return percent ? std::optional(present.kind == QuantityKind::Whole ? std::round(size) : size) : std::nullopt;
    }
    if (present.kind == QuantityKind::Memory) {
        const std::optional<Bytes> size = parseBytes(text, mebibytes(1));
        return size ? std::optional(size->value()) : std::nullopt;
    }
    if (present.kind == QuantityKind::Time) {
        const std::optional<Duration> time = parseDuration(text);
        return time ? std::optional(toSeconds(*time)) : std::nullopt;
    }
    return parseNumber(text);
}

} // namespace

bool isRelative(std::string_view value) {
    return value.size() > 1 && (value[0] == '+' || value[0] == '-') && (isDigit(value[1]) || value[1] == '.');
}

std::string changedBy(const Quantity& present, std::string_view key, std::string_view change) {
    if (!present.value) {
        throw InputError(fmt::format("{} is unlimited or not set, so it cannot change by {}", key, shown(change)),
                         "Give a value without a sign.");
    }
    const std::optional<double> size = sizeOfChange(present, change.substr(1));
    if (!size) {
        throw InputError(fmt::format("{}: {} is not a change", key, shown(change)),
                         "Write it as +8, -2 or +50%; memory and times may have their units.");
    }
    const double result = *present.value + (change.starts_with('-') ? -*size : *size);
    if (result < 0) {
        const std::string now = present.kind == QuantityKind::Memory ? formatBytes(Bytes::of(*present.value))
                                : present.kind == QuantityKind::Time ? formatDuration(fromSeconds(*present.value))
                                                                     : fmt::format("{}", *present.value);
        throw InputError(fmt::format("{} is {}, so {} would make it negative", key, now, shown(change)),
                         "Take away less.");
    }
    return present.kind == QuantityKind::Memory ? fmt::format("{:.0f}B", result) : fmt::format("{:.15g}", result);
}

std::optional<Quantity> quantityOf(const EndpointEntry& endpoint, std::string_view field) {
    using enum QuantityKind;
    const Endpoint& declared = endpoint.declared;
    return quantityAmong({{"nodes", {Whole, declared.nodes}},
                          {"cpus", {Number, declared.perNode.cpus.value()}},
                          {"gpus", {Number, declared.perNode.gpus.value()}},
                          {"weight", {Whole, declared.weight}},
                          {"speed", {Number, endpoint.truth.speed}},
                          {"memory", quantityFrom(declared.perNode.memory)},
                          {"far_memory", quantityFrom(declared.farMemory)},
                          {"far_memory_per_node", quantityFrom(declared.farMemoryPerNode)},
                          {"launch_time", quantityFrom(declared.launchTime)},
                          {"idle_timeout", quantityFrom(declared.idleTimeout)},
                          {"latency", quantityFrom(endpoint.truth.latency)}},
                         field);
}

std::optional<Quantity> quantityOf(const FunctionEntry& function, std::string_view field) {
    const Function& declared = function.declared;
    return quantityAmong({{"cpus", {QuantityKind::Number, declared.request.cpus.value()}},
                          {"gpus", {QuantityKind::Number, declared.request.gpus.value()}},
                          {"memory", quantityFrom(declared.request.memory)},
                          {"duration", quantityFrom(function.truth.duration.value_or(forever))},
                          {"time_limit", quantityFrom(declared.timeLimit)},
                          {"slo", quantityFrom(declared.slo)}},
                         field);
}

} // namespace signalbox::formats
