#include "core/store/event_codec.h"

namespace signalbox {
namespace archive {

void fields(auto& archive, Is<AttemptId> auto& it) {
    archive(it.task, it.number);
}
void fields(auto& archive, Is<Candidate> auto& it) {
    archive(it.endpoint, it.coldStart, it.queue, it.transfer, it.run);
}
void fields(auto& archive, Is<Choice> auto& it) {
    archive(it.rule, it.other, it.count);
    if (it.count > Choice::mostCandidates) {
        refuseDamaged();
    }
    for (std::size_t rank = 0; rank < it.count; ++rank) {
        archive(it.ranked[rank]);
    }
}
void fields(auto& archive, Is<WaitReason> auto& it) {
    archive(it.cause, it.resource, it.other, it.endpoint, it.until);
}
void fields(auto& archive, Is<EndReason> auto& it) {
    archive(it.cause, it.resource, it.other);
}

void fields(auto& archive, Is<TaskArrived> auto& it) {
    archive(it.task);
}
void fields(auto& archive, Is<TaskWaiting> auto& it) {
    archive(it.task, it.reason);
}
void fields(auto& archive, Is<TaskPredicted> auto& it) {
    archive(it.task, it.source, it.onArrival, it.baseline, it.start.expected, it.finish.expected, it.finish.low,
            it.finish.high);
    if (archive.version >= 5) {
        archive(it.start.low, it.start.high);
    }
}
void fields(auto& archive, Is<TaskEnded> auto& it) {
    archive(it.task, it.outcome, it.attempt, it.reason);
}
void fields(auto& archive, Is<AttemptBound> auto& it) {
    archive(it.attempt, it.endpoint, it.kind, it.reliable, it.eta, it.choice);
}
void fields(auto& archive, Is<AttemptStaged> auto& it) {
    archive(it.attempt);
}
void fields(auto& archive, Is<AttemptSent> auto& it) {
    archive(it.attempt, it.allocation);
    if (archive.version >= 7) {
        archive(it.mayTrain);
    }
}
void fields(auto& archive, Is<AttemptPending> auto& it) {
    archive(it.attempt, it.job, it.reason, it.start);
}
void fields(auto& archive, Is<AttemptStarted> auto& it) {
    archive(it.attempt, it.startup);
}
void fields(auto& archive, Is<AttemptResized> auto& it) {
    archive(it.attempt, it.allocation);
}
void fields(auto& archive, Is<AttemptEnded> auto& it) {
    archive(it.attempt, it.exit, it.exitCode, it.runTime, it.message);
}
void fields(auto& archive, Is<EndpointChanged> auto& it) {
    archive(it.endpoint, it.health, it.warmth, it.service);
}
void fields(auto& archive, Is<BlockChanged> auto& it) {
    archive(it.endpoint, it.function, it.blocked);
}
void fields(auto& archive, Is<FarMeasured> auto& it) {
    archive(it.held, it.pages, it.in, it.out);
}
void fields(auto& archive, Is<NodeMeasured> auto& it) {
    archive(it.node, it.cpus, it.memory, it.swap, it.gpus, it.disk, it.network);
    if (archive.version >= 7) {
        archive(it.far);
    }
}
void fields(auto& archive, Is<RunPredicted> auto& it) {
    archive(it.finish.expected, it.finish.low, it.finish.high);
}
void fields(auto& archive, Is<StrategyChanged> auto& it) {
    archive(it.strategy);
}
void fields(auto& archive, Is<PolicySample> auto& it) {
    archive(it.name, it.task, it.node, it.values);
}
void fields(auto& archive, Is<Note> auto& it) {
    archive(it.level, it.task, it.endpoint, it.text);
}
void fields(auto& archive, Is<PilotChanged> auto& it) {
    archive(it.endpoint, it.berth, it.phase, it.job, it.start, it.until, it.end, it.message);
}

} // namespace archive

namespace {

template <typename... Kinds>
struct EventTags {
    static_assert(sizeof...(Kinds) == std::variant_size_v<decltype(Event::what)>, "every kind of event needs a tag");

    template <typename Kind>
    static constexpr std::uint8_t of = [] {
        constexpr std::array matches{std::same_as<Kind, Kinds>...};
        return static_cast<std::uint8_t>(std::ranges::find(matches, true) - matches.begin());
    }();

    static void read(archive::Decoder& decoder, std::uint8_t tag, Event& event) {
        if (!((tag == of<Kinds> && (decoder(event.what.emplace<Kinds>()), true)) || ...)) {
            archive::refuseDamaged();
        }
    }
};

/// An event is stored under its position here, whatever the order of Event::what. Add to the end only.
using StoredEvents =
    EventTags<TaskArrived, TaskWaiting, TaskPredicted, TaskEnded, AttemptBound, AttemptStaged, AttemptSent,
              AttemptStarted, AttemptResized, AttemptEnded, EndpointChanged, BlockChanged, NodeMeasured, RunPredicted,
              StrategyChanged, PolicySample, Note, AttemptPending, PilotChanged>;

} // namespace

void EventBlockWriter::add(std::span<const Event> events) {
    for (const Event& event : events) {
        std::visit(
            [&]<typename Kind>(const Kind& what) {
                encoder_(StoredEvents::of<Kind>, event.at);
                encoder_.origin = event.at;
                encoder_(what);
            },
            event.what);
    }
}

std::string EventBlockWriter::take() {
    return std::exchange(encoder_, {}).blob();
}

std::vector<Event> decodeEventBlock(std::string_view block) {
    archive::Decoder decoder(block);
    std::vector<Event> events;
    while (!decoder.atEnd()) {
        std::uint8_t tag = 0;
        Event& event = events.emplace_back();
        decoder(tag, event.at);
        decoder.origin = event.at;
        StoredEvents::read(decoder, tag, event);
    }
    return events;
}

} // namespace signalbox
