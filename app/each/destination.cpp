#include "app/each/destination.h"

#include "core/formats/text/strings.h"
#include "core/live/live.h"
#include "core/live/sweep.h"
#include "core/model/errors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::app {
namespace {

/// What -j0 means to a run whose tasks are yet to come.
constexpr std::size_t mostJobs = 1'000'000;

Resources requestOfFirst(const Workload& tasks) {
    Resources request = Function().request;
    if (tasks.size() > 0) {
        const TaskRow& row = tasks.rows().front();
        request.cpus = row.cpus > Cpus() ? row.cpus : request.cpus;
        request.gpus = std::max(row.gpus, Gpus());
    }
    return request;
}

} // namespace

Options destinationOptions() {
    return {
        {.name = "--jobs",
         .kind = Option::Kind::Repeated, // The last counts.
         .valueName = "N",
         .help = "Tasks at once: here, on each SSH host, or in all on Slurm. 0 is no limit; +N, -N and N% count from "
                 "a host's CPUs",
         .aliases = "-j,-P"},
        Option::repeated("--ssh", "HOST,...",
                         "Run on these hosts; 4/HOST uses four CPUs of one, and : is this computer")
            .alsoCalled("-S,--sshlogin"),
        {.name = "--slurm", .valueName = "PARTITION", .help = "Run in pilot jobs on this partition"},
        {.name = "--login", .valueName = "HOST", .help = "The SSH host on which to call Slurm"},
        {.name = "--endpoints", .valueName = "FILE", .help = "Run on the endpoints of this file"},
    };
}

std::vector<EndpointEntry> endpointsFrom(const Arguments& arguments) {
    for (const std::string_view option : {"--ssh", "--slurm", "--login", "--endpoints"}) {
        if (arguments.has(option) && arguments.text(option).empty()) {
            throw InputError(fmt::format("{} is empty", option), "Give it a value, or leave it out.");
        }
        if (arguments.has(option) && arguments.has("--endpoints") && option != "--endpoints") {
            throw InputError(fmt::format("--endpoints and {} both say where to run", option), "Give one of the two.");
        }
    }
    if (arguments.has("--endpoints")) {
        return {};
    }
    return endpointsAt({.ssh = arguments.all("--ssh"),
                        .slurm = arguments.has("--slurm") ? std::optional(arguments.text("--slurm")) : std::nullopt,
                        .login = arguments.text("--login")});
}

JobLimit::JobLimit(const Arguments& arguments) {
    if (!arguments.has("--jobs")) {
        return;
    }
    const std::string text = arguments.text("--jobs");
    const bool hasSign = text.starts_with('+') || text.starts_with('-');
    const bool percent = !hasSign && text.ends_with('%');
    const std::string digits = text.substr(hasSign ? 1 : 0, text.size() - (percent ? 1 : 0));
    const std::optional<double> number = formats::quickNumber(digits);
    if (!number || !(percent || formats::allDigits(digits))) {
        throw InputError(fmt::format("'{}' is not a valid value of --jobs", text),
                         "Give a number, 0 for no limit, or one such as +2, -1 or 50% to count from the CPUs.");
    }
    number_ = text.starts_with('-') ? -*number : *number;
    kind_ = hasSign ? Kind::Offset : percent ? Kind::Percent : number_ == 0 ? Kind::Unlimited : Kind::Count;
}

std::size_t JobLimit::jobsFor(double room, std::size_t tasks) const {
    double jobs = number_;
    if (kind_ == Kind::Unlimited) {
        jobs = static_cast<double>(tasks > 0 ? tasks : mostJobs);
    } else if (isRelative()) {
        jobs = kind_ == Kind::Offset ? std::floor(room) + number_ : std::round(room * number_ / 100);
    }
    return static_cast<std::size_t>(std::clamp(jobs, 1.0, double{mostJobs}));
}

void JobLimit::applyTo(Scenario& scenario) const {
    const Resources request = requestOfFirst(*scenario.workload);
    const auto lacksGpus = [&](const Endpoint& endpoint) {
        return request.gpus > Gpus() && endpoint.perNode.gpus == Gpus();
    };
    std::vector<std::future<EndpointCheck>> checks;
    for (const auto& [endpoint, truth] : scenario.endpoints) {
        const bool isHost = endpoint.access.kind().agents && !endpoint.access.pilot;
        if (isRelative() && !isHost) {
            throw InputError(fmt::format("--jobs cannot count from the CPUs of the endpoint '{}'", endpoint.name),
                             "Give the number of tasks to run at once.");
        }
        checks.push_back(isHost && (isRelative() || lacksGpus(endpoint))
                             ? std::async(std::launch::async, [known = endpoint] { return testEndpoint(known); })
                             : std::future<EndpointCheck>());
    }
    for (std::size_t index = 0; index < checks.size(); ++index) {
        Endpoint& endpoint = scenario.endpoints[index].declared;
        double room = 0;
        if (checks[index].valid()) {
            const EndpointCheck check = checks[index].get();
            if (!check.problems.empty()) {
                throw EnvironmentError(
                    fmt::format("Nothing was started.\n{}: {}", endpoint.name, fmt::join(check.problems, "\n")));
            }
            room = check.discovered.perNode.cpus.value() / request.cpus.value();
            endpoint.perNode.gpus = lacksGpus(endpoint) ? check.gpusFound : endpoint.perNode.gpus;
        }
        if (kind_ != Kind::NotGiven) {
            limitJobs(endpoint, jobsFor(room, scenario.workload->size()), request);
        }
    }
}

} // namespace signalbox::app
