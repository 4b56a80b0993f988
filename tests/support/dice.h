#pragma once

#include "core/model/random.h"

#include <initializer_list>
#include <string>

namespace signalbox::test {

/// Seeded draws for generated scenarios.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : random_(seed, Purpose::Workload) {}

    std::uint32_t below(std::size_t count) { return static_cast<std::uint32_t>(random_.below(count)); }
    bool oneIn(std::size_t count) { return below(count) == 0; }
    /// A whole number, so that events often fall on one instant.
    double upTo(std::size_t most) { return below(most + 1); }
    /// Any number, so that there are no ties.
    double between(double least, double most) { return least + (most - least) * random_.uniform(); }
    std::string name(const char* stem, std::size_t count) { return stem + std::to_string(below(count)); }

    template <typename Value>
    Value among(std::initializer_list<Value> values) {
        return values.begin()[below(values.size())];
    }

private:
    Random random_;
};

} // namespace signalbox::test
