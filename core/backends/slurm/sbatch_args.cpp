#include "core/backends/slurm/sbatch_args.h"

#include "core/backends/slurm/replies.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox::slurm {
namespace {

/// From "", "2", "a100" or "a100:2".
GpuOption typeAndCountIn(std::string_view value, bool perNode) {
    GpuOption option{.perNode = perNode};
    for (const std::string& field : split(value, ":")) {
        if (const std::optional<double> count = parseNumber(field)) {
            option.count = *count;
        } else {
            option.type = field;
        }
    }
    return option;
}

} // namespace

std::optional<std::string> optionIn(const std::vector<std::string>& arguments, std::string_view name, char letter) {
    const std::string longForm = fmt::format("--{}", name);
    const std::string shortForm{'-', letter};
    std::optional<std::string> value;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const std::string& argument = arguments[index];
        if ((argument == longForm || argument == shortForm) && index + 1 < arguments.size()) {
            value = arguments[++index];
        } else if (argument.starts_with(longForm + '=')) {
            value = argument.substr(longForm.size() + 1);
        } else if (argument.starts_with(shortForm)) {
            value = argument.substr(shortForm.size());
        }
    }
    return value;
}

std::optional<GpuOption> gpuOptionIn(const std::vector<std::string>& arguments) {
    std::optional<GpuOption> found;
    for (const std::string& entry : split(optionIn(arguments, "gres").value_or(""), ",")) {
        if (entry == "gpu" || entry.starts_with("gpu:")) {
            const GpuOption more = typeAndCountIn(std::string_view(entry).substr(3), true);
            found = found ? GpuOption{.count = found->count + more.count, .type = found->type} : more;
        }
    }
    for (const char* name : {"gpus-per-socket", "gpus-per-task", "gpus-per-node"}) {
        if (const std::optional<std::string> value = optionIn(arguments, name)) {
            found = typeAndCountIn(*value, true);
        }
    }
    const std::optional<std::string> total = optionIn(arguments, "gpus", 'G');
    return total ? typeAndCountIn(*total, false) : found;
}

bool excludesMem(const std::vector<std::string>& arguments) {
    return optionIn(arguments, "mem-per-cpu") || optionIn(arguments, "mem-per-gpu");
}

std::optional<Bytes> memoryGiven(const std::vector<std::string>& arguments, double cpus, double gpus) {
    for (const auto& [name, times] : {std::pair("mem", 1.0), {"mem-per-cpu", cpus}, {"mem-per-gpu", gpus}}) {
        if (const std::optional<Bytes> size = sizeIn(optionIn(arguments, name).value_or("")); size > Bytes()) {
            return Bytes::of(size->value() * times);
        }
    }
    return std::nullopt;
}

std::optional<Bytes> sizeIn(std::string_view value) {
    constexpr std::string_view units = "KMGT";
    const std::size_t end = std::min(value.find_first_not_of("0123456789"), value.size());
    const std::optional<double> number = parseNumber(value.substr(0, end));
    const std::size_t unit =
        units.find(end < value.size() ? static_cast<char>(std::toupper(static_cast<unsigned char>(value[end]))) : 'M');
    constexpr double largest = 1e10;
    return number && unit != std::string_view::npos
               ? std::optional(mebibytes(std::min(*number * std::pow(1024.0, static_cast<double>(unit) - 1), largest)))
               : std::nullopt;
}

std::optional<Duration> timeIn(std::string_view value) {
    constexpr std::array<double, 4> secondsIn{86400, 3600, 60, 1};
    const std::vector<std::string> fields = split(value, "-:");
    std::size_t unit = value.contains('-') ? 0 : (fields.size() == 3 ? 1 : 2);
    double seconds = 0;
    for (const std::string& field : fields) {
        const std::optional<double> number = parseNumber(field);
        if (!number || unit >= secondsIn.size()) {
            return std::nullopt;
        }
        seconds += *number * secondsIn.at(unit++);
    }
    return seconds > 0 ? std::optional(fromSeconds(std::ceil(seconds / 60) * 60)) : std::nullopt;
}

} // namespace signalbox::slurm
