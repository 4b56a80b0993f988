#include "core/live/endpoint_forecast.h"

#include "core/backends/slurm/sbatch.h"
#include "core/backends/slurm/sbatch_args.h"
#include "core/watch/job_proposals.h"

namespace signalbox {
namespace {

/// The job that the back end would submit, in no partition yet. Nothing if the task does not fit the endpoint.
std::optional<JobRequest> jobOfTask(const Task& task, const Function& function, const Endpoint& endpoint) {
    const std::optional<slurm::Request> request =
        slurm::spreadOver(endpoint, task, slurm::requestOf(task, function, endpoint));
    if (!request) {
        return std::nullopt;
    }
    const std::vector<std::string>& arguments = endpoint.access.fieldWords("sbatch_args");
    const auto option = [&](std::string_view name, char letter, const std::string& otherwise) {
        return slurm::optionIn(arguments, name, letter).value_or(otherwise);
    };
    Resources each = request->each;
    each.cpus = Cpus::of(std::max(1.0, std::ceil(each.cpus.value())));
    each.memory = slurm::sizeIn(option("mem", '\0', "")).value_or(each.memory);
    JobRequest job{.options = {.account = option("account", 'A', endpoint.access.field("account")),
                               .qos = option("qos", 'q', endpoint.access.field("qos")),
                               .constraint = option("constraint", 'C', request->constraint),
                               .reservation = option("reservation", '\0', ""),
                               .exclusive = std::ranges::count(arguments, "--exclusive") > 0},
                   .resources = each * request->nodes,
                   .nodes = static_cast<std::uint32_t>(request->nodes),
                   .timeLimit = slurm::timeIn(option("time", 't', "")).value_or(request->timeLimit)};
    if (const std::optional<slurm::GpuOption> gpus = slurm::gpuOptionIn(arguments)) {
        job.resources.gpus = Gpus::of(gpus->count) * (gpus->perNode ? request->nodes : 1);
    }
    return job;
}

/// The task's job, with the cluster's defaults, once for each partition that it could start in.
std::vector<JobRequest> jobsOfTask(const Task& task, const EndpointQuestion& question, JobProposals& proposals) {
    const Catalog& catalog = *question.catalog;
    const Endpoint& endpoint = catalog[question.endpoint];
    std::optional<JobRequest> job = jobOfTask(task, catalog[task.function], endpoint);
    if (!job) {
        return {};
    }
    slurm::Partitions known;
    known.all.insert(proposals.catalog().partitions().all().begin(), proposals.catalog().partitions().all().end());
    std::vector<JobRequest> jobs;
    const std::string own = task.partition ? catalog.partitions()[task.partition] : "";
    for (const std::string& partition : slurm::split(slurm::partitionFor(own, endpoint, known), ",")) {
        job->partition = partition;
        if (JobProposal proposal = proposals.propose(*job).front(); proposal.refusal.empty()) {
            jobs.push_back(std::move(proposal.request));
        }
    }
    return jobs;
}

Duration waitFrom(const ClusterStatus& status, const QueueForecast& forecast) {
    return std::max(forecast.times.start.expected - status.polledAt, Duration{});
}

/// With nobody else's job ahead, a new job gets the room that the run's next job frees, and the run knows better than
/// Slurm when that will be.
bool waitsOnlyForOwnJobs(const QueueForecast& forecast, const EndpointQuestion& question) {
    return question.anyRunning && forecast.jobsAhead <= question.pending.size() &&
           (forecast.cause == WaitCause::Resources || forecast.cause == WaitCause::Behind);
}

} // namespace

EndpointQuestion questionAbout(const State& state, EndpointId endpoint,
                               const absl::flat_hash_map<AttemptId, BatchJobId>& jobs, Time now) {
    EndpointQuestion question{.endpoint = endpoint, .catalog = state.catalog, .at = now};
    for (const AttemptId id : state.endpoints[endpoint].active) {
        const AttemptPhase phase = state.tasks.find(id)->phase;
        question.anyRunning = question.anyRunning || phase == AttemptPhase::Running;
    }
    for (const auto& [id, job] : jobs) {
        if (const AttemptState* attempt = state.tasks.find(id); attempt != nullptr && attempt->endpoint == endpoint) {
            question.pending.emplace(std::to_string(job.index()), id);
        }
    }
    state.tasks.forEach([&](const TaskState& task) {
        const AttemptState* attempt = task.current();
        const bool mayStartHere = attempt == nullptr
                                      ? task.phase != SchedulingPhase::Ended
                                      : attempt->phase != AttemptPhase::Running && state.isBatch(attempt->endpoint);
        if (question.unstarted.size() < BatchForecast::mostShapes && mayStartHere &&
            state.accepts(endpoint, task.task) && std::ranges::none_of(question.unstarted, [&](const Task& other) {
                return JobShape(other) == JobShape(task.task);
            })) {
            question.unstarted.push_back(task.task);
        }
    });
    return question;
}

BatchForecast forecastFor(const EndpointQuestion& question, const ClusterWatch& watch) {
    const WatchLog& log = watch.log();
    BatchForecast answer(question.at);
    for (const QueueForecast& forecast : log.status.forecasts) {
        const auto own = question.pending.find(log.scenario.workload->name(forecast.job));
        if (own != question.pending.end() && forecast.times.start.expected != never) {
            answer.setWait(own->second, waitFrom(log.status, forecast));
        }
    }
    JobProposals proposals(log);
    std::vector<JobRequest> jobs;
    std::vector<std::size_t> taskOfJob;
    for (std::size_t task = 0; task < question.unstarted.size(); ++task) {
        std::ranges::move(jobsOfTask(question.unstarted[task], question, proposals), std::back_inserter(jobs));
        taskOfJob.resize(jobs.size(), task);
    }
    std::map<std::size_t, Duration> waits;
    for (std::size_t job = 0; const QueueForecast& forecast : watch.forecaster().forecastEach(jobs)) {
        const std::size_t task = taskOfJob[job++];
        if (forecast.times.start.expected != never && !waitsOnlyForOwnJobs(forecast, question)) {
            Duration& least = waits.try_emplace(task, forever).first->second;
            least = std::min(least, waitFrom(log.status, forecast));
        }
    }
    for (const auto& [task, wait] : waits) {
        answer.setWait(question.unstarted[task], wait);
    }
    return answer;
}

} // namespace signalbox
