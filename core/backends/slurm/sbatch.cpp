#include "core/backends/slurm/sbatch.h"

#include "core/backends/files/locations.h"
#include "core/backends/scripts/command_template.h"
#include "core/backends/slurm/sbatch_args.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::slurm {
namespace {

std::int64_t roundedUp(double amount) {
    return std::max<std::int64_t>(std::llround(std::ceil(amount)), 1);
}

const std::string* columnOf(const Task& task, std::string_view name) {
    const auto& columns = task.details().columns;
    const auto found = std::ranges::find(columns, name, [](const auto& column) -> auto& { return column.first; });
    return found == columns.end() ? nullptr : &found->second;
}

/// Such a column may be a parameter of the user's program that only shares its name with one of Slurm's.
bool fillsCommand(const Task& task, const Function& function, std::string_view name) {
    return commandOf(task, function).contains(fmt::format("{{{}}}", name));
}

std::string columnOr(const Task& task, const Function& function, std::string_view name, const std::string& otherwise) {
    const std::string* own = columnOf(task, name);
    return own != nullptr && !fillsCommand(task, function, name) ? *own : otherwise;
}

std::string bothConstraints(const std::string& first, const std::string& second) {
    if (first.empty() || second.empty() || first == second) {
        return first.empty() ? second : first;
    }
    // Slurm nests no brackets.
    const auto grouped = [](const std::string& text) {
        return text.contains('|') && text.find_first_of("([") == std::string::npos ? '(' + text + ')' : text;
    };
    return grouped(first) + '&' + grouped(second);
}

} // namespace

std::string loginSettings(const Endpoint& endpoint) {
    // Each of Slurm's commands reads different variables, so each is given the cluster as an option.
    const std::optional<std::string> named = optionIn(endpoint.access.fieldWords("sbatch_args"), "clusters", 'M');
    return fmt::format("{}cluster={}; cluster=${{cluster:+--clusters=$cluster}}", exports(endpoint.access.env),
                       named ? shellQuote(*named) : "${SBATCH_CLUSTERS:-$SLURM_CLUSTERS}");
}

ProcessSpec onLoginHost(const Endpoint& endpoint, std::string_view script) {
    // The braces make the shell read it all first, so that a link that breaks midway runs nothing.
    return {.argv = shellOf(endpoint).command("exec /bin/sh"),
            .input = Shell::marked(fmt::format("{{ {}\n{}\n}} </dev/null\n", loginSettings(endpoint), script))};
}

std::string exports(const std::map<std::string, std::string>& env) {
    std::string script;
    for (const auto& [name, value] : env) {
        script += fmt::format("command export {}; ", shellQuote(fmt::format("{}={}", name, value)));
    }
    return script;
}

std::vector<std::string> partitionsOf(const Endpoint& endpoint, const std::set<std::string>& known) {
    std::vector<std::string> chosen =
        split(optionIn(endpoint.access.fieldWords("sbatch_args"), "partition", 'p').value_or(""), ",");
    if (chosen.empty()) {
        std::ranges::copy_if(endpoint.partitions, std::back_inserter(chosen),
                             [&](const std::string& name) { return known.contains(name); });
    }
    if (chosen.empty() && known.contains(endpoint.name)) {
        chosen.push_back(endpoint.name);
    }
    return chosen;
}

std::string partitionFor(const std::string& own, const Endpoint& endpoint, const Partitions& known) {
    const bool overruled = optionIn(endpoint.access.fieldWords("sbatch_args"), "partition", 'p').has_value();
    if (known.all.contains(own) && !overruled) {
        return own;
    }
    // The check adds the default partition to an endpoint that names none, so that tasks can name it. To ask for it
    // would bypass a site's routing of jobs that name no partition.
    const std::vector<std::string>& listed = endpoint.partitions;
    if (!overruled && listed.size() == 2 && listed[0] == endpoint.name && !known.all.contains(endpoint.name) &&
        std::ranges::count(known.byDefault, listed[1]) > 0) {
        return {};
    }
    return fmt::format("{}", fmt::join(partitionsOf(endpoint, known.all), ","));
}

bool takesPartitionOf(const Endpoint& endpoint, const Task& task, const Catalog& catalog) {
    if (!task.partition) {
        return true;
    }
    const std::string& own = catalog.partitions()[task.partition];
    return endpoint.partitions.empty() ? own == endpoint.name : std::ranges::count(endpoint.partitions, own) > 0;
}

Duration timeLimitOf(const Task& task, const Endpoint& endpoint) {
    return task.timeLimit < forever ? task.timeLimit : endpoint.access.timeLimit;
}

Request requestOf(const Task& task, const Function& function, const Endpoint& endpoint) {
    const Access& access = endpoint.access;
    return {.timeLimit = timeLimitOf(task, endpoint),
            .gpuType = columnOr(task, function, "gpu_type",
                                function.gpuType.empty() ? access.field("gpu_type") : function.gpuType),
            .constraint = bothConstraints(access.field("constraint"),
                                          columnOr(task, function, "constraint", function.constraint))};
}

std::optional<Request> spreadOver(const Endpoint& endpoint, const Task& task, Request request) {
    const Resources& whole = task.request;
    if (!(endpoint.perNode * endpoint.nodes).covers(whole) || task.nodes > endpoint.nodes) {
        return std::nullopt;
    }
    double nodes = std::max(task.nodes, 1U);
    for (const Resource resource : allResources) {
        if (task.nodes == 0 && whole[resource] > 0) {
            nodes = std::max(nodes, std::ceil(whole[resource] / endpoint.perNode[resource]));
        }
    }
    request.nodes = std::llround(nodes);
    request.each = {Cpus::of(whole.cpus.value() / nodes), Bytes::of(whole.memory.value() / nodes),
                    Gpus::of(whole.gpus.value() / nodes)};
    return request;
}

std::string sbatchOptions(const Request& request, const Endpoint& endpoint) {
    const Access& access = endpoint.access;
    const Resources& each = request.each;
    const std::vector<std::string>& arguments = access.fieldWords("sbatch_args");
    std::vector<std::string> options{fmt::format("--nodes={}", request.nodes),
                                     fmt::format("--ntasks={}", request.nodes),
                                     fmt::format("--cpus-per-task={}", roundedUp(each.cpus.value()))};
    const auto add = [&](bool wanted, std::string_view option, const auto& value) {
        if (wanted) {
            options.push_back(fmt::format("{}{}", option, value));
        }
    };
    // To Slurm, no memory means all of the node's.
    add(each.memory > Bytes() && !excludesMem(arguments),
        "--mem=", fmt::format("{}M", roundedUp(toMebibytes(each.memory))));
    add(request.timeLimit < forever, "--time=", roundedUp(toSeconds(request.timeLimit) / 60));
    add(!request.partition.empty(), "--partition=", request.partition);
    add(!request.constraint.empty(), "--constraint=", request.constraint);
    add(!access.field("account").empty(), "--account=", access.field("account"));
    add(!access.field("qos").empty(), "--qos=", access.field("qos"));
    options.insert(options.end(), arguments.begin(), arguments.end());
    // Only the last --gres counts, so one for local disk or the like has to share it with the GPUs.
    const std::string others = optionIn(arguments, "gres").value_or("none");
    add(each.gpus > Gpus() && !gpuOptionIn(arguments), "--gres=gpu:",
        fmt::format("{}{}{}{}", request.gpuType, request.gpuType.empty() ? "" : ":", roundedUp(each.gpus.value()),
                    others == "none" ? "" : ',' + others));
    std::ranges::transform(options, options.begin(), shellQuote);
    return fmt::format("{}", fmt::join(options, " "));
}

std::vector<std::string> unmetRequests(const Task& task, const Function& function, const Request& request,
                                       const Endpoint& endpoint) {
    const std::vector<std::string>& arguments = endpoint.access.fieldWords("sbatch_args");
    std::vector<std::string> unmet;
    const auto overruled = [&](std::string_view what, const auto& asked, const auto& given) {
        unmet.push_back(
            fmt::format("The task asks for {} {}, but `sbatch_args` win and give it {}. Take that option out "
                        "to let each task have its own.",
                        what, asked, given));
    };
    const auto number = [&](std::string_view name, char letter, double otherwise) {
        return parseNumber(optionIn(arguments, name, letter).value_or("")).value_or(otherwise);
    };
    const auto nodes = static_cast<double>(request.nodes);
    if (const double given = number("nodes", 'N', nodes); given < nodes) {
        overruled("a node count of", nodes, given);
    }
    const auto cpus = static_cast<double>(roundedUp(request.each.cpus.value()));
    const double cpusGiven = number("cpus-per-task", 'c', cpus);
    if (cpusGiven < cpus && !optionIn(arguments, "ntasks", 'n') && !optionIn(arguments, "ntasks-per-node")) {
        overruled("a CPU count of", cpus, cpusGiven);
    }
    double gpus = std::ceil(request.each.gpus.value());
    if (const std::optional<GpuOption> given = gpuOptionIn(arguments)) {
        if (const double asked = given->perNode ? gpus : gpus * nodes; given->count < asked) {
            overruled("a GPU count of", asked, given->count);
        }
        if (gpus > 0 && !request.gpuType.empty() && given->type != request.gpuType) {
            overruled("GPUs of type", request.gpuType, given->type.empty() ? "any type" : given->type);
        }
        gpus = given->perNode ? given->count : given->count / nodes;
    }
    if (const std::optional<Bytes> given = memoryGiven(arguments, cpusGiven, gpus);
        given && *given < request.each.memory) {
        overruled("memory of", formatBytes(request.each.memory), formatBytes(*given));
    }
    if (const std::optional<Duration> given = timeIn(optionIn(arguments, "time", 't').value_or(""));
        given && request.timeLimit < forever && *given < request.timeLimit) {
        overruled("a time limit of", formatDuration(request.timeLimit), formatDuration(*given));
    }
    if (const std::optional<std::string> given = optionIn(arguments, "constraint", 'C');
        given && !request.constraint.empty() && *given != request.constraint) {
        overruled("the constraint", request.constraint, *given);
    }
    for (const char* name : {"gpu_type", "constraint"}) {
        if (columnOf(task, name) != nullptr && fillsCommand(task, function, name)) {
            unmet.push_back(
                fmt::format("The column {0} fills the command, so it is not passed to Slurm. To do both, let "
                            "the command take the value from a column of another name.",
                            name));
        }
    }
    return unmet;
}

} // namespace signalbox::slurm
