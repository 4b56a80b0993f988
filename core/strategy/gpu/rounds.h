#pragma once

#include "core/model/settings.h"

namespace signalbox {

/// When a strategy decides: at once, or as Muri's testbed does, in rounds that are a fixed time apart. There is a
/// round only if something has changed since the one before.
class Rounds {
public:
    Rounds() = default;
    explicit Rounds(const Settings& settings) : interval_(spec().time(settings)) {}

    static const SettingSpec& spec();

    /// Something has changed. True if it is to be dealt with now. The first call begins the first round.
    bool due(Time now);
    /// A round is over. There is another at or after `review` even if nothing changes.
    void done(Time review) { next_ = firstFrom(review); }
    [[nodiscard]] Time next() const { return next_; }

private:
    [[nodiscard]] Time firstFrom(Time time) const;

    Duration interval_{};
    Time first_ = never;
    Time next_ = never;
};

} // namespace signalbox
