#pragma once

// How a setting or a field appears in a form. Its row says so, and the forms have no table of their own.

#include <functional>
#include <string>
#include <string_view>

namespace signalbox {

/// What a form knows of the run that it describes. The defaults rule nothing out.
struct Situation {
    bool simulated = true; ///< The run might be simulated.
    bool live = true;      ///< It might be launched.
    // The strategy or the workload uses these.
    bool farMemory = true;
    bool training = true;
    bool stages = true;
    bool clusterRules = true;
    /// Another value of the same form, as text; empty while it has its default.
    std::function<std::string(const std::string& key)> valueOf;
};

/// Whether something has any effect. Null stands for always.
using Condition = std::function<bool(const Situation&)>;

/// A heading of a form.
struct Topic {
    std::string_view title;
    bool (*applies)(const Situation&) = nullptr;
};

struct Caption {
    std::string title; ///< If empty, the name is shown as words.
    Topic topic;       ///< Without a title, that of the row above.
    Condition applies; ///< Beside its topic's condition.
};

constexpr bool whenSimulated(const Situation& run) {
    return run.simulated;
}

constexpr bool whenLive(const Situation& run) {
    return run.live;
}

inline constexpr Topic simulationTopic{"In a simulation", whenSimulated};
inline constexpr Topic liveTopic{"In a live run", whenLive};

/// Holds while another value of the form is given.
inline Condition whenGiven(std::string key) {
    return [key = std::move(key)](const Situation& run) {
        const std::string value = run.valueOf(key);
        return !value.empty() && value != "0";
    };
}

} // namespace signalbox
