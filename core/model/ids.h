#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <ranges>
#include <vector>

namespace signalbox {

/// An index into one kind of table. A default-constructed id names nothing and is false.
template <typename Tag>
class Id {
public:
    constexpr Id() = default;
    constexpr explicit Id(std::size_t index) : value_(static_cast<std::uint32_t>(index)) {}

    [[nodiscard]] constexpr std::uint32_t index() const { return value_; }
    constexpr explicit operator bool() const { return value_ != none; }
    constexpr auto operator<=>(const Id&) const = default;

    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, Id id) {
        return Hash::combine(std::move(hash), id.value_);
    }

private:
    static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
    std::uint32_t value_ = none;
};

/// A task's position in the run's input.
using TaskId = Id<struct TaskTag>;
using FunctionId = Id<struct FunctionTag>;
using UserId = Id<struct UserTag>;
using EndpointId = Id<struct EndpointTag>;
/// A node's position among all nodes of the run; an endpoint's nodes are consecutive.
using NodeId = Id<struct NodeTag>;
/// A hardware class.
using GroupId = Id<struct GroupTag>;
using SiteId = Id<struct SiteTag>;
using PartitionId = Id<struct PartitionTag>;
/// A set of attempts that interleave on one allocation.
using TeamId = Id<struct TeamTag>;
/// A combination of account, QOS, constraint and the like, which many jobs share.
using JobClassId = Id<struct JobClassTag>;
/// A batch system's own number for a job.
using BatchJobId = Id<struct BatchJobTag>;

/// One try at a task. It is never reused within a run, so the far side can remember it.
struct AttemptId {
    /// Probes are numbered apart, so that a task's other attempts have the same numbers under every strategy.
    static constexpr std::uint32_t beforeProbes = 1'000'000'000;

    TaskId task;
    std::uint32_t number = 0; ///< From 1; a probe's from `beforeProbes` + 1.

    /// A probe measures a training job's speed at one size, and does none of its work.
    [[nodiscard]] constexpr bool isProbe() const { return number > beforeProbes; }
    /// From 1, among its task's probes or among its other attempts.
    [[nodiscard]] constexpr std::uint32_t ordinal() const { return isProbe() ? number - beforeProbes : number; }

    constexpr auto operator<=>(const AttemptId&) const = default;

    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, AttemptId id) {
        return Hash::combine(std::move(hash), (std::uint64_t{id.task.index()} << 32U) | id.number);
    }
};

/// A vector that is indexed by one kind of id.
template <typename Key, typename Value>
class IdVector : public std::vector<Value> {
    using Base = std::vector<Value>;

public:
    using Base::Base;

    typename Base::reference operator[](Key key) { return Base::operator[](key.index()); }
    typename Base::const_reference operator[](Key key) const { return Base::operator[](key.index()); }

    Key add(Value value) {
        Base::push_back(std::move(value));
        return Key(Base::size() - 1);
    }

    [[nodiscard]] auto ids() const {
        return std::views::iota(std::size_t{0}, Base::size()) |
               std::views::transform([](std::size_t index) { return Key(index); });
    }
};

} // namespace signalbox

template <typename Tag>
struct std::hash<signalbox::Id<Tag>> {
    std::size_t operator()(signalbox::Id<Tag> id) const noexcept { return id.index(); }
};
