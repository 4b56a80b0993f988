#include "core/live/watch/polled_watch.h"

#include "core/posix/boot_clock.h"

#include <fmt/format.h>
#include <malloc.h>

namespace signalbox {
namespace {

template <typename Question>
auto askInPool(QThreadPool& pool, Question question) {
    const auto task = std::make_shared<std::packaged_task<decltype(question())()>>(std::move(question));
    auto answer = task->get_future();
    pool.start([task] { (*task)(); });
    return answer;
}

} // namespace

PolledWatch::PolledWatch(WatchStart start, const std::function<bool()>& stopped)
    : record_(std::move(start.record)),
      watch_(std::move(start.source), record_.keep, std::move(start.log), start.model), saver_(std::move(start.saver)),
      schedule_(record_.every), model_(std::move(start.model)) {
    questions_.setMaxThreadCount(1);
    std::future<void> begun = begun_.get_future();
    thread_.reset(QThread::create([this] { run(); }));
    thread_->start();
    try {
        while (begun.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
            if (stopped && stopped()) {
                throw stoppedBeforeReading();
            }
        }
        begun.get();
    } catch (...) {
        detach();
        throw;
    }
}

std::future<std::vector<StartOption>> PolledWatch::when(JobRequest job) {
    return askInPool(questions_, [this, job = std::move(job)] { return watch_.when(job); });
}

std::future<ClusterWhatIf> PolledWatch::tryChange(QueueChange change) {
    return askInPool(questions_, [this, change = std::move(change)] { return watch_.whatIf(change); });
}

void PolledWatch::detach() {
    wish(Wish::Detach);
    thread_->wait();
}

std::future<void> PolledWatch::stop() {
    wish(Wish::Stop);
    std::promise<void> accepted;
    accepted.set_value();
    return accepted.get_future();
}

void PolledWatch::wish(Wish wanted) {
    const std::scoped_lock guard(wishMutex_);
    wish_ = std::max(wish_.load(), wanted);
    wished_.notify_all();
}

void PolledWatch::run() {
    try {
        begin();
    } catch (const std::exception&) {
        watch_.close();
        server_.reset();
        saver_.reset();
        begun_.set_exception(std::current_exception());
        return;
    }
    begun_.set_value();
    try {
        for (sleepUntilDue(); !leaving_(); sleepUntilDue()) {
            if (poll(); !leaving_()) {
                saveAndPublish();
            }
            // The allocator keeps the pages of the last log and its snapshot until it is asked for them.
            ::malloc_trim(0);
        }
        end({});
    } catch (const std::exception& error) {
        end(error.what());
    }
}

void PolledWatch::begin() {
    record_.info.progress = RunProgress::Unfinished;
    const bool carriesOn = record_.polls > 0;
    if (carriesOn) {
        // What was saved is shown, and answers questions, while the cluster is asked for the rest.
        answeredAt_ = posix::sinceBoot() - record_.age();
        setFreshness({.age = record_.age(), .every = schedule_.period()});
        latest_ = setLog(watch_.log());
        publish(latest_, {.info = record_.info, .session = record_.session});
        listen();
        watch_.adopt(watch_.log(), leaving_);
    }
    if (const std::exception_ptr failure = poll()) {
        try {
            std::rethrow_exception(failure);
        } catch (const OtherCluster&) {
            throw;
        } catch (const std::exception&) {
            if (!carriesOn) {
                throw;
            }
        }
    }
    if (!carriesOn) {
        if (!latest_) {
            throw stoppedBeforeReading();
        }
        record_.info.name = watch_.log().status.name;
        if (saver_) {
            saver_->save(record_, *log(), latest_, model_);
        }
    }
    saveAndPublish();
    listen();
}

std::exception_ptr PolledWatch::poll() {
    std::exception_ptr failure;
    std::string problem;
    askedAt_ = posix::sinceBoot();
    // If this computer sleeps in the middle of a poll, Slurm was not slow, but its answer may be old.
    const auto took = [from = posix::Clock::now()] {
        return std::chrono::duration_cast<Duration>(posix::Clock::now() - from);
    };
    try {
        WatchLog fetched = watch_.fetch(leaving_);
        schedule_.answered(took());
        adopt(std::move(fetched), askedAt_ + took());
    } catch (const std::exception& error) {
        schedule_.failed(took());
        failure = std::current_exception();
        problem = leaving_() ? "" : error.what();
    }
    setFreshness({.age = answeredAt_.transform([](Duration at) { return posix::sinceBoot() - at; }),
                  .problem = std::move(problem),
                  .every = schedule_.period()});
    return failure;
}

void PolledWatch::adopt(WatchLog fetched, Duration answeredAt) {
    watch_.adopt(std::move(fetched), leaving_);
    if (leaving_()) {
        return; // The forecasts may be half made.
    }
    latest_ = setLog(watch_.log());
    model_ = watch_.model();
    answeredAt_ = answeredAt;
    record_.polledAt = std::chrono::system_clock::now() - (posix::sinceBoot() - answeredAt);
    ++record_.polls;
    publish(latest_, {.info = record_.info, .session = record_.session, .problem = saveProblem_});
}

void PolledWatch::saveAndPublish() {
    if (saver_) {
        if (std::error_code error; !std::filesystem::exists(record_.session, error) && !error) {
            saver_.reset();
            throw EnvironmentError(fmt::format("The session {} has been moved or deleted, so the watch has ended.",
                                               record_.session.string()));
        }
        try {
            saver_->save(record_, *log(), latest_, model_);
            record_.info = SessionReader(record_.session).run(record_.info.number).info; // It may have a new name.
            saveProblem_.clear();
        } catch (const std::runtime_error& error) {
            saveProblem_ = fmt::format("The watch is not being saved, and tries again at each poll. {}", error.what());
        }
    }
    publish(latest_, {.info = record_.info, .session = record_.session, .problem = saveProblem_});
}

void PolledWatch::listen() {
    if (saver_ && !server_) {
        posix::makePrivateFolder(record_.folder());
        server_.emplace(*this, record_.controlSocket());
    }
}

void PolledWatch::sleepUntilDue() {
    // The wait's own clock stands still while the computer sleeps, so it is taken in short steps.
    constexpr Duration step = std::chrono::seconds(1);
    // However long a poll took, there is a rest before the next.
    const Duration due = std::max(askedAt_ + schedule_.period(), posix::sinceBoot() + schedule_.period() / 2);
    std::unique_lock guard(wishMutex_);
    while (posix::sinceBoot() < due && !wished_.wait_for(guard, std::min(step, due - posix::sinceBoot()), leaving_)) {
    }
}

void PolledWatch::end(const std::string& failure) {
    watch_.close();
    RunStatus last{.info = record_.info, .session = record_.session, .problem = failure};
    if (failure.empty() && wish_ == Wish::Stop) {
        last.info.progress = record_.info.progress = RunProgress::Stopped;
        try {
            if (saver_) {
                saver_->save(record_, *log(), latest_, model_);
            }
        } catch (const std::exception& error) {
            last.problem = error.what();
        }
    }
    last.state = failure.empty() ? stateAfter(last.info.progress) : RunState::Failed;
    // In this order, whoever finds the socket gone reads the last state, and whoever gets the session gets the socket.
    server_.reset();
    saver_.reset();
    publish(nullptr, std::move(last));
}

} // namespace signalbox
