#include "core/live/live_loop.h"

#include "core/forecast/rollout_batch.h"
#include "core/live/control/control_server.h"
#include "core/live/keep_awake.h"
#include "core/model/advice.h"
#include "core/model/quantities.h"
#include "core/posix/boot_clock.h"
#include "core/posix/thread_priority.h"
#include "core/run/published_run.h"
#include "core/strategy/strategies.h"

#include <QCoreApplication>

#include <fmt/format.h>

namespace signalbox {
namespace {

using namespace std::chrono_literals;

/// The longest that the loop sleeps, and that events wait to be handed to the session.
constexpr Duration tick = 200ms;
constexpr Duration modelsPeriod = 30s;
/// A longer list is taken in over several steps, so that its first tasks start at once.
constexpr std::size_t arrivalsPerStep = 10'000;
/// A run that is over by then has no need to keep the computer awake.
constexpr auto awakeAfter = 2s;

Duration clockOffsetOf(Recorder& recorder, bool resumed) {
    const auto wall = std::chrono::duration_cast<Duration>(std::chrono::system_clock::now().time_since_epoch());
    const Duration elapsed = resumed ? wall - std::chrono::milliseconds(recorder.info().startedAt) : Duration{};
    return std::max({elapsed, recorder.analysis().now().time_since_epoch(), Duration{}}) - posix::sinceBoot();
}

RunEnvironment makePlace(const LiveRecord& record, const LiveSettings& settings, const RunInputs& inputs) {
    RunEnvironment place = settings.applyTo(record.place());
    place.limitMemory = findStrategy(inputs.scenario().strategy).needs.farMemory;
    // A launch makes the folder before it records the run. One that is missing has been lost, for good.
    const std::filesystem::path lossMark = place.folder / "records-lost";
    if (!std::filesystem::exists(place.folder)) {
        posix::makePrivateFolder(place.folder);
        std::filesystem::create_directory(lossMark);
    }
    place.recordsLost = std::filesystem::exists(lossMark);
    return place;
}

void haltFor(const std::string& problem) {
    if (!problem.empty()) {
        throw EnvironmentError(fmt::format("{} Nothing more is started; running tasks go on. Once that is fixed, "
                                           "{} them and carries on.",
                                           problem, advise(Advice::ResumeWhenFixed)));
    }
}

} // namespace

LiveLoop::LiveLoop(LiveStart start, std::shared_ptr<Mailbox> mailbox)
    : record_(std::move(start.record)), recorder_(std::move(start.recorder)), mailbox_(std::move(mailbox)),
      settings_(start.inputs.scenario().settings), live_(settings_),
      clockOffset_(clockOffsetOf(*recorder_, start.reportRecovery != nullptr)),
      executor_(recorder_->inputs(), makePlace(record_, live_, start.inputs), [this] { return now(); }),
      gate_(executor_, *recorder_, mailbox_),
      recovery_(start.reportRecovery
                    ? std::make_optional<Recovery>(*recorder_, executor_, EngineOptions(settings_).retries)
                    : std::nullopt),
      reportRecovery_(std::move(start.reportRecovery)),
      driver_(start.inputs, findStrategy(start.inputs.scenario().strategy), gate_, recovery_ ? now() : Time()),
      forecaster_(settings_), trimmer_(record_.folder()), modelsSaved_(driver_.scheduler().state().models->save()),
      paused_(start.paused), lastIteration_(now()),
      queues_(
          driver_.scheduler(), mailbox_, [this] { stepDue_ = true; },
          [this](std::string text) { note(LogLevel::Info, std::move(text)); }),
      background_(mailbox_) {
    recorder_->session()->waitForLocks();
    forecaster_.cancelWhen([this] { return closing_.load(); });
    driver_.scheduler().setPaused(paused_);
    if (recovery_) {
        recovery_->restore(driver_);
        gate_.observer = [this](const Report& report) { recovery_->observe(report); };
    }
    for (std::size_t endpoint = 0; live_.queueForecast && endpoint < start.waits.size(); ++endpoint) {
        queues_.beginWith(EndpointId(endpoint), start.waits[endpoint], start.inputs);
    }
    for (Note& given : start.notes) {
        executor_.report(std::move(given));
    }
    wakeTimer_.setSingleShot(true);
    wakeTimer_.setTimerType(Qt::PreciseTimer);
}

LiveLoop::~LiveLoop() {
    closing_ = true;
    mailbox_->close();
}

Time LiveLoop::now() const {
    return Time(posix::sinceBoot() + clockOffset_);
}

std::pair<RunProgress, SnapshotPtr> LiveLoop::run(const Publisher& publish) {
    control_ = std::make_unique<ControlServer>(*this, record_.controlSocket());
    QSocketNotifier mailboxReady(mailbox_->fd(), QSocketNotifier::Read);
    QObject::connect(&mailboxReady, &QSocketNotifier::activated, &mailboxReady, [this] { mailbox_->deliver(); });
    if (live_.keepAwake) {
        QTimer::singleShot(awakeAfter, &mailboxReady, [&] {
            keepAwake(mailboxReady, [this](std::string warning) { note(LogLevel::Warning, std::move(warning)); });
        });
    }
    Time published = Time() - tick;
    const auto publishDue = [&] { return published + (unpublished_ ? Duration(PublishedRun::framePeriod) : tick); };
    Time flushed;
    Time modelsDue = now() + modelsPeriod;
    for (Time time = now(); iterate(time), !over(); time = now()) {
        if (time >= publishDue()) {
            publish(frame(), state());
            published = time;
            unpublished_ = false;
        }
        if (time >= flushed + tick) {
            recorder_->flush();
            flushed = time;
            checkSession();
        }
        trimmer_.trim(time, recorder_->analysis(), driver_, forecaster_);
        if (time >= modelsDue) {
            saveModels();
            modelsDue = time + modelsPeriod;
        }
        wait(std::min(paused_ ? never : driver_.nextDue(), publishDue()));
    }

    saveModels();
    for (const std::future<void> saved = recorder_->session()->sync();
         saved.wait_for(tick) != std::future_status::ready;) {
        checkSession();
    }
    const RunProgress ending = stopping_ ? RunProgress::Stopped : RunProgress::Finished;
    const RunProgress progress = detaching_ ? RunProgress::Unfinished : ending;
    SnapshotPtr last = recorder_->finish(progress);
    control_->endStreams(stateAfter(progress));
    if (progress != RunProgress::Unfinished) {
        mailbox_->close();
        executor_.finish();
        for (const Time limit = now() + 3s;
             !(executor_.finished() && control_->streamsAreDrained()) && now() < limit;) {
            wakeTimer_.start(50ms);
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        }
    }
    return {progress, std::move(last)};
}

void LiveLoop::checkSession() {
    if (std::optional<std::string> warning = monitor_.check(*recorder_->session())) {
        // Not through the scheduler, which may have made its last step.
        recorder_->record(std::array{Event{std::max(driver_.scheduler().state().now, recorder_->analysis().now()),
                                           Note{.level = LogLevel::Warning, .text = std::move(*warning)}}});
        unpublished_ = true;
    }
    haltFor(recorder_->session()->problem());
}

bool LiveLoop::over() const {
    if (!gate_.idle()) {
        return false;
    }
    return detaching_ || (driver_.done() && !recovery_ && endpointsInTest_ == 0 && (stopping_ || !record_.stayOpen));
}

void LiveLoop::iterate(Time now) {
    // The loop wakes every tick, so a longer gap means that this process was asleep, and the endpoints were not silent.
    if (now - std::exchange(lastIteration_, now) > tick + 2 * executor_.place().heartbeatPeriod()) {
        executor_.wake();
    }
    if (recovery_ && (recovery_->settled(now) || driver_.done())) {
        note(LogLevel::Info, "Resumed. " + recovery_->summary());
        reportRecovery_(recovery_->summary());
        gate_.observer = {};
        recovery_.reset();
    }
    haltFor(executor_.halted());
    giveUpOnDeadEndpoints(now);
    if (std::exchange(stepDue_, false) || executor_.hasReports() || driver_.nextDue() <= now) {
        step(now);
    }
    gate_.commit(now);
    queues_.update(now, live_.queueForecast);
}

void LiveLoop::step(Time now) {
    driver_.setExpectsMore(record_.stayOpen && !stopping_);
    driver_.step(now, arrivalsPerStep);
    std::vector<Event>& events = driver_.events();
    queues_.observe(events);
    forecaster_.observe(driver_.scheduler(), events);
    recorder_->record(events);
    unpublished_ = unpublished_ || !events.empty();
    control_->observe(events);
    events.clear();
    if (!forecasting_) {
        forecast();
    }
}

void LiveLoop::forecast() {
    const std::shared_ptr<RolloutBatch> forecast = forecaster_.prepare(driver_.scheduler());
    if (!forecast) {
        return;
    }
    forecasting_ = true;
    const auto work = [forecast] {
        lowerThisThread(ThreadPriority::Lowest);
        forecast->run();
    };
    background_.run(work, [this, forecast](const std::shared_future<void>& result) {
        forecasting_ = false;
        try {
            result.get();
        } catch (const std::exception& error) {
            if (std::exchange(forecastFailure_, error.what()) != error.what()) {
                note(LogLevel::Warning, fmt::format("A forecast failed, and the run goes on: {}", error.what()));
            }
            return;
        }
        std::vector<Event> events;
        forecaster_.publish(*forecast, std::max(driver_.scheduler().state().now, recorder_->analysis().now()), events);
        recorder_->record(events);
        unpublished_ = stepDue_ = true;
    });
}

void LiveLoop::giveUpOnDeadEndpoints(Time now) {
    const auto dead = [](const EndpointState& endpoint) { return endpoint.health == Health::Dead; };
    if (paused_ || (record_.stayOpen && !record_.served) || !driver_.stalled() ||
        std::ranges::none_of(driver_.scheduler().state().endpoints, dead)) {
        stuckSince_ = never;
    } else if (stuckSince_ == never) {
        stuckSince_ = now;
        note(LogLevel::Warning, fmt::format("All that is left needs an endpoint that is dead. The run waits {} for it.",
                                            formatDuration(live_.giveUpAfter)));
    } else if (now >= after(stuckSince_, live_.giveUpAfter)) {
        driver_.scheduler().advance(now);
        driver_.stop(EndCause::NoEndpoint);
        stepDue_ = true;
    }
}

void LiveLoop::wait(Time until) {
    const Time time = now();
    if (stepDue_ || executor_.hasReports() || until <= time) {
        QCoreApplication::processEvents();
    } else {
        if (until < wakeAt_ || !wakeTimer_.isActive()) {
            wakeAt_ = until;
            wakeTimer_.start(std::chrono::ceil<std::chrono::milliseconds>(until - time));
        }
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

SnapshotPtr LiveLoop::frame() {
    const Time time = now();
    // Events that are made later must not be earlier than this.
    driver_.scheduler().advance(time);
    if (driver_.scheduler().events().empty()) {
        recorder_->analysis().advanceTo(time);
    }
    return recorder_->analysis().frame();
}

void LiveLoop::saveModels() {
    const std::string models = driver_.scheduler().state().models->save(forecaster_.savedCalibration());
    recorder_->session()->saveLearnedModels(models);
    try {
        if (models != modelsSaved_) {
            saveLearnedByUser(modelsSaved_, models);
            modelsSaved_ = models;
        }
    } catch (const EnvironmentError& error) {
        note(LogLevel::Warning, fmt::format("What the run has learned is not kept for later runs. {}", error.what()));
    }
}

void LiveLoop::note(LogLevel level, std::string text) {
    executor_.report(Note{.level = level, .text = std::move(text)});
}

} // namespace signalbox
