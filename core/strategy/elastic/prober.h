#pragma once

#include "core/strategy/elastic/spreader.h"
#include "core/strategy/plan.h"

namespace signalbox {

/// The room that is kept for one job's probes until the last has ended, so that other jobs give way only once.
struct ProbeRoom {
    TaskId job;
    SiteId site;
    Resources amount;
};

/// Tries one job of each function at a few sizes, one after another, for all jobs of that function.
class Prober {
public:
    enum class Aim : std::uint8_t { Nothing, SmallestSize, WholeCurve };

    /// Probes have no more servers, or workers, than this.
    static constexpr int largestProbed = 10;

    Prober(Aim aim, Duration length, JobSize most, Spreading spreading)
        : aim_(aim), length_(length), most_(most), spreading_(spreading) {}

    [[nodiscard]] Duration length() const { return length_; }
    [[nodiscard]] bool isProbing(FunctionId function) const { return underWay_.contains(function); }
    [[nodiscard]] const std::map<FunctionId, ProbeRoom>& underWay() const { return underWay_; }

    /// The probes that would each tell something new, and each fit in this much. None if there is nothing to learn.
    [[nodiscard]] std::vector<JobSize> sizesWithin(const State& state, FunctionId function,
                                                   const Resources& amount) const;
    /// Takes nodes for the next probe. Nothing if no size that is worth probing can be placed.
    [[nodiscard]] std::optional<Allocation> placeNext(const State& state, Spreader& spreader,
                                                      const ProbeRoom& room) const;

    /// Sends a probe of a waiting job. proceed() sends the rest.
    void send(const State& state, const ProbeRoom& room, Allocation allocation, Plan& plan);
    void ended(FunctionId function, JobSize size, Exit exit);
    /// Follows each probe that has ended with the next. Returns true if some function has had its last.
    bool proceed(const State& state, Plan& plan);

private:
    struct History {
        std::vector<JobSize> tried; ///< A size that failed is not tried again.
        int sent = 0;
        bool refused = false; ///< Its jobs cannot be probed at all.
    };

    /// Goes through the sizes that fit, in the function's own random order, and offers `take` each that adds to the
    /// sizes known and taken.
    void draw(const State& state, FunctionId function, const Resources& amount,
              const std::function<bool(JobSize)>& take) const;

    Aim aim_;
    Duration length_;
    JobSize most_;
    Spreading spreading_;
    std::map<FunctionId, History> histories_;
    std::map<FunctionId, ProbeRoom> underWay_;
};

} // namespace signalbox
