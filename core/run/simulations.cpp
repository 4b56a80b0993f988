#include "core/run/simulations.h"

#include "core/posix/thread_priority.h"
#include "core/run/preparation.h"
#include "core/run/published_run.h"
#include "core/run/simulation_job.h"

#include <thread>

namespace signalbox {
namespace {

/// Paces a simulation against the real clock, a frame at a time, and takes requests between frames.
class PacedSimulation final : public PublishedRun {
public:
    PacedSimulation(const RunInputs& inputs, SimulationOptions options)
        : status_{.state = options.paused ? RunState::Paused : RunState::Running,
                  .speed = options.speed,
                  .session = options.record.session},
          job_(std::make_unique<SimulationJob>(inputs, std::move(options.record))), clock_(job_->now()) {
        status_.info = job_->recorder().info();
        setHistory(job_->recorder().history());
        job_->cancelForecastsOn(stopping_.get_token());
        publishFrame();
        thread_ = std::jthread([this](const std::stop_token& stop) {
            // At full speed it would take a core from the window.
            lowerThisThread(ThreadPriority::Low);
            const std::stop_callback cancelForecasts(stop, [this] { stopping_.request_stop(); });
            serve(stop);
        });
    }

    [[nodiscard]] bool accepts(const RunRequest& request) const override {
        const RunState state = status().state;
        if (std::holds_alternative<request::Pause>(request)) {
            return state == RunState::Running;
        }
        return state == RunState::Paused ||
               (state == RunState::Running && !std::holds_alternative<request::Resume>(request));
    }

    std::future<void> send(RunRequest request) override {
        if (std::holds_alternative<request::StopRun>(request)) {
            stopping_.request_stop();
        }
        return post<void>([this, request = std::move(request)](const auto& promise) {
            handleRequest(request);
            // Whoever waits for the answer then finds its effect in the snapshot.
            afterPublishing_.emplace_back([promise] { promise->set_value(); });
        });
    }

    std::future<WhatIfAnswer> whatIf(std::vector<RunRequest> changes) override {
        return post<WhatIfAnswer>([this, changes = std::move(changes)](const auto& promise) {
            std::erase_if(forecasts_, [](const std::future<void>& forecast) {
                return forecast.wait_for(Clock::duration()) == std::future_status::ready;
            });
            forecasts_.push_back(std::async(std::launch::async, [promise, work = job_->whatIf(changes)] {
                try {
                    promise->set_value(work());
                } catch (...) {
                    promise->set_exception(std::current_exception());
                }
            }));
        });
    }

private:
    using Clock = std::chrono::steady_clock;

    template <typename Answer, typename Work>
    std::future<Answer> post(Work work) {
        const std::scoped_lock guard(inboxMutex_);
        if (inboxClosed_) {
            return refusedAsOver<Answer>();
        }
        const auto promise = std::make_shared<std::promise<Answer>>();
        std::future<Answer> answer = promise->get_future();
        inbox_.emplace_back([this, promise, work = std::move(work)] {
            try {
                if (!job_ || job_->done()) {
                    refusedAsOver<Answer>().get();
                }
                work(promise);
            } catch (const InputError& refusal) {
                promise->set_exception(std::current_exception());
                logRefusal(refusal);
            }
        });
        inboxChanged_.notify_all();
        return answer;
    }

    void logRefusal(const InputError& refusal) {
        if (job_) {
            const Note note{.level = LogLevel::Warning, .text = std::string("Refused: ") + refusal.what()};
            job_->recorder().record(std::array{Event{job_->now(), note}});
        }
    }

    void handleRequest(const RunRequest& request) {
        if (std::holds_alternative<request::Pause>(request)) {
            status_.state = RunState::Paused;
        } else if (std::holds_alternative<request::Resume>(request)) {
            status_.state = RunState::Running;
        } else if (std::holds_alternative<request::Step>(request)) {
            status_.state = RunState::Paused;
            for (bool moved = false; !job_->done() && (!moved || job_->nextDue() <= job_->now());) {
                moved = job_->step() || moved;
            }
            clock_ = std::max(clock_, job_->now());
        } else if (const auto* speed = std::get_if<request::SetSpeed>(&request)) {
            if (!(speed->factor > 0)) {
                throw InputError("the speed is not positive", "Pause the run instead.");
            }
            status_.speed = speed->factor;
        } else if (std::holds_alternative<request::StopRun>(request)) {
            job_->stop();
        } else {
            job_->apply(clock_, request);
        }
    }

    void readInbox(bool closing = false) {
        std::unique_lock guard(inboxMutex_);
        inboxClosed_ = closing;
        const auto requests = std::exchange(inbox_, {});
        guard.unlock();
        for (const std::function<void()>& handle : requests) {
            handle();
        }
    }

    /// Simulates `elapsed` of real time at the set speed. What is not done by the deadline is not made up for later.
    void runFrame(Clock::duration elapsed, Clock::time_point deadline) {
        const Time target =
            std::isinf(status_.speed)
                ? never
                : after(clock_, fromSeconds(std::chrono::duration<double>(elapsed).count() * status_.speed));
        while (!job_->done() && job_->nextDue() <= target) {
            job_->step();
            if (job_->done() || Clock::now() >= deadline) {
                clock_ = std::max(clock_, job_->now());
                return;
            }
        }
        clock_ = job_->done() ? clock_ : target;
    }

    void publishFrame() {
        Recorder& recorder = job_->recorder();
        const bool paused = status_.state == RunState::Paused;
        paused ? recorder.flush() : recorder.flushIfDue();
        status_.problem = recorder.session() ? recorder.session()->problem() : "";
        recorder.analysis().advanceTo(clock_);
        publishAndAnswer(paused ? recorder.analysis().snapshot() : recorder.analysis().frame());
    }

    void publishAndAnswer(SnapshotPtr snapshot) {
        publish(std::move(snapshot), status_);
        for (const std::function<void()>& answer : std::exchange(afterPublishing_, {})) {
            answer();
        }
    }

    void runFrames(const std::stop_token& stop) {
        for (Clock::time_point last = Clock::now(); !stop.stop_requested();) {
            const bool wasPaused = status_.state == RunState::Paused;
            {
                std::unique_lock guard(inboxMutex_);
                wasPaused ? inboxChanged_.wait(guard, stop, [&] { return !inbox_.empty(); })
                          : inboxChanged_.wait_until(guard, stop, last + framePeriod, [] { return false; });
            }
            const Clock::time_point now = Clock::now();
            readInbox();
            if (status_.state == RunState::Running && !wasPaused) {
                runFrame(now - last, now + framePeriod);
            }
            if (job_->done()) {
                return;
            }
            publishFrame();
            last = now;
        }
        job_->stop();
    }

    void serve(const std::stop_token& stop) {
        Recorder& recorder = job_->recorder();
        try {
            runFrames(stop);
            job_->finish();
        } catch (const std::exception& error) {
            status_.problem = error.what();
            if (recorder.info().progress == RunProgress::Unfinished) {
                recordFailure(recorder);
            }
        }
        status_.info = recorder.info();
        status_.state = stateAfter(status_.info.progress);
        SnapshotPtr last = recorder.analysis().snapshot();
        // Releases the session's lock before the end of the run is published.
        job_.reset();
        readInbox(true);
        publishAndAnswer(std::move(last));
    }

    void recordFailure(Recorder& recorder) {
        try {
            recorder.finish(RunProgress::Failed);
        } catch (const EnvironmentError& error) {
            status_.problem += std::string(" ") + error.what();
        }
    }

    // Only the run's thread uses these.
    RunStatus status_;
    std::unique_ptr<SimulationJob> job_;
    Time clock_; ///< What the operator sees: at or after the last instant, and before the next.
    std::vector<std::function<void()>> afterPublishing_;
    std::vector<std::future<void>> forecasts_;

    std::mutex inboxMutex_;
    std::condition_variable_any inboxChanged_;
    std::vector<std::function<void()>> inbox_;
    bool inboxClosed_ = false;

    std::stop_source stopping_;
    std::jthread thread_;
};

} // namespace

RunHandlePtr startSimulation(Scenario scenario, SimulationOptions options) {
    return std::make_shared<PacedSimulation>(prepareRun(std::move(scenario), Mode::Simulated), std::move(options));
}

double watchableSpeed(const Scenario& scenario, std::chrono::seconds length) {
    const RunInputs inputs(scenario, Mode::Simulated);
    Time first = never;
    Time last = Time::min();
    double cpuSeconds = 0;
    double gpuSeconds = 0;
    for (std::size_t index = 0; index < inputs.taskCount(); ++index) {
        const Task task = inputs.task(TaskId(index));
        const Duration given = inputs.truth(task.id).duration;
        const Duration duration = given == forever ? Duration{} : given;
        first = std::min(first, task.arrival);
        last = std::max(last, after(task.arrival, duration));
        cpuSeconds += task.request.cpus.value() * toSeconds(duration);
        gpuSeconds += task.request.gpus.value() * toSeconds(duration);
    }
    const Resources& total = inputs.catalog().totalResources();
    const double seconds =
        std::max({first == never ? 0 : toSeconds(last - first), cpuSeconds / std::max(total.cpus.value(), 1.0),
                  gpuSeconds / std::max(total.gpus.value(), 1.0)});
    const double speed = std::max(1.0, seconds / static_cast<double>(length.count()));
    const double step = std::pow(10, std::floor(std::log10(speed)));
    return std::round(speed / step) * step;
}

} // namespace signalbox
