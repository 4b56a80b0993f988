#pragma once

#include <QString>

#include <atomic>
#include <functional>
#include <memory>

namespace signalbox::ui {

/// Runs one piece of work at a time off the window's thread. Starting another, cancelling, or destroying the Job drops
/// the result of the one under way, so the callbacks may refer to the Job's owner. The work itself must not.
class Job {
public:
    /// Shared with the work, which should look at `cancelled` now and then.
    struct Control {
        std::atomic<bool> cancelled = false;
        std::atomic<double> progress = -1; ///< From 0 to 1; negative if not known.

        /// Records the progress. False if the work is to stop.
        bool advance(double fraction) {
            progress = fraction;
            return !cancelled;
        }
    };
    using Failed = std::function<void(const QString& problem)>;

    Job() = default;
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job() { cancel(); }

    /// `work(Control&)` runs in the background. Then `done(result)`, or `failed` with what it threw, runs here.
    template <typename Work, typename Done>
    void start(Work work, Done done, Failed failed = {}) {
        submit(
            [work = std::move(work), done = std::move(done)](Control& control) mutable -> Callback {
                using Result = std::invoke_result_t<Work&, Control&>;
                if constexpr (std::is_void_v<Result>) {
                    work(control);
                    return done;
                } else {
                    return [result = std::make_shared<Result>(work(control)), done] { done(std::move(*result)); };
                }
            },
            std::move(failed));
    }

    void cancel();
    [[nodiscard]] bool busy() const { return control_ != nullptr; }
    [[nodiscard]] double progress() const { return control_ ? control_->progress.load() : -1; }

private:
    /// What the work leaves to be done on the window's thread.
    using Callback = std::function<void()>;

    void submit(std::function<Callback(Control&)> work, Failed failed);

    std::shared_ptr<Control> control_;
};

/// For work that has no result and throws nothing.
void startInBackground(std::function<void()> work);

/// Releases something whose destruction may be slow: a million tasks, or a run that must be stopped and saved.
void discardInBackground(std::shared_ptr<const void> value);

/// Blocks until no work is under way, so that all that was being saved is on disk.
void finishBackgroundWork();

} // namespace signalbox::ui
