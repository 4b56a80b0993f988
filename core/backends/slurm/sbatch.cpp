#include "core/backends/slurm/sbatch.h"

#include "core/backends/command_template.h"
#include "core/backends/slurm/replies.h"
#include "core/backends/workplace.h"

#include <fmt/format.h>

namespace signalbox::slurm {
namespace {

std::string partitionArgument(const std::vector<std::string>& arguments) {
    std::string value;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const std::string& argument = arguments[index];
        if ((argument == "-p" || argument == "--partition") && index + 1 < arguments.size()) {
            value = arguments[++index];
        } else if (argument.starts_with("--partition=")) {
            value = argument.substr(argument.find('=') + 1);
        } else if (argument.starts_with("-p")) {
            value = argument.substr(2);
        }
    }
    return value;
}

} // namespace

ProcessSpec onLoginHost(const Endpoint& endpoint, std::string_view script) {
    // The braces make the shell read it all first, so that a link that breaks midway runs nothing.
    return {.argv = shellOf(endpoint).command("exec /bin/sh"),
            .input = Shell::marked(fmt::format("{{ {}\n{}\n}} </dev/null\n", exports(endpoint.access.env), script))};
}

std::string exports(const std::map<std::string, std::string>& env) {
    std::string script;
    for (const auto& [name, value] : env) {
        script += fmt::format("command export {}; ", shellQuote(fmt::format("{}={}", name, value)));
    }
    return script;
}

std::vector<std::string> partitionsOf(const Endpoint& endpoint, const std::set<std::string>& known) {
    std::vector<std::string> chosen = split(partitionArgument(endpoint.access.sbatchArgs), ",");
    if (chosen.empty()) {
        std::ranges::copy_if(endpoint.partitions, std::back_inserter(chosen),
                             [&](const std::string& name) { return known.contains(name); });
    }
    if (chosen.empty() && known.contains(endpoint.name)) {
        chosen.push_back(endpoint.name);
    }
    return chosen;
}

Duration timeLimitOf(const Task& task, const Endpoint& endpoint) {
    return task.timeLimit < forever ? task.timeLimit : endpoint.access.timeLimit;
}

std::string sbatchOptions(const Job& job, const Endpoint& endpoint, const std::vector<std::string>& partitions) {
    Resources each;
    for (const Share& share : job.allocation.shares) {
        each = eachMax(each, share.held);
    }
    const auto whole = [](double amount) { return std::max<std::int64_t>(std::llround(std::ceil(amount)), 1); };
    const std::size_t nodes = std::max<std::size_t>(job.allocation.shares.size(), 1);
    std::vector<std::string> options{fmt::format("--nodes={}", nodes), fmt::format("--ntasks={}", nodes),
                                     fmt::format("--cpus-per-task={}", whole(each.cpus.value()))};
    const auto add = [&](bool wanted, std::string_view option, const auto& value) {
        if (wanted) {
            options.push_back(fmt::format("{}{}", option, value));
        }
    };
    const Access& access = endpoint.access;
    const Duration limit = timeLimitOf(job.task, endpoint);
    // To Slurm, no memory means all of the node's.
    add(each.memory > Bytes(), "--mem=", fmt::format("{}M", whole(toMebibytes(each.memory))));
    add(each.gpus > Gpus(), "--gres=gpu:", whole(each.gpus.value()));
    add(limit < forever, "--time=", whole(toSeconds(limit) / 60));
    add(!partitions.empty(), "--partition=", fmt::format("{}", fmt::join(partitions, ",")));
    add(!access.account.empty(), "--account=", access.account);
    add(!access.qos.empty(), "--qos=", access.qos);
    options.insert(options.end(), access.sbatchArgs.begin(), access.sbatchArgs.end());
    std::string words;
    for (const std::string& option : options) {
        words += (words.empty() ? "" : " ") + shellQuote(option);
    }
    return words;
}

Refusal refusalOf(int status, std::string_view complaint) {
    const auto says = [&](std::initializer_list<std::string_view> phrases) {
        return std::ranges::any_of(phrases, [&](std::string_view phrase) { return complaint.contains(phrase); });
    };
    // One sentence covers limits on the number of jobs and on their size. The name of the limit, if given, tells which.
    if (says({"MaxSubmit", "GrpSubmit"}) || (says({"job submit limit"}) && !says({"error: QOS", "error: Assoc"}))) {
        return Refusal::Limit;
    }
    constexpr int timedOutStatus = 124;
    if (status >= timedOutStatus + 4 || status == timedOutStatus ||
        says({"timed out", "Unable to contact", "emporarily una", "Zero Bytes", "Transport endpoint", "standby mode",
              "Communication connection failure", "Connection re", "Unexpected message"})) {
        return Refusal::Uncertain;
    }
    return Refusal::Final;
}

} // namespace signalbox::slurm
