#pragma once

#include <array>
#include <deque>
#include <span>
#include <vector>

namespace signalbox {

/// The deciles of a wait, in seconds, from the first to the ninth.
struct WaitDeciles : std::array<double, 9> {
    [[nodiscard]] double low() const { return front(); }
    [[nodiscard]] double median() const { return (*this)[size() / 2]; }
    [[nodiscard]] double high() const { return back(); }
};

/// Learns how real waits lie around predicted ones, apart for predictions of each size.
class WaitSpread {
public:
    WaitSpread();

    /// Its median is `predicted`.
    [[nodiscard]] WaitDeciles around(double predicted) const;
    void learn(double predicted, double actual);

    [[nodiscard]] std::vector<double> save() const;
    /// Ignores numbers that save() could not have given.
    void load(std::span<const double> numbers);

private:
    /// Of the latest few hundred waits over their predictions.
    struct Ratios {
        std::deque<float> latest;
        WaitDeciles deciles{};
        std::size_t unsorted = 0; ///< How many have come since the deciles were worked out.
    };

    static constexpr std::size_t sizes = 16;
    static std::size_t sizeOf(double predicted);

    std::array<Ratios, sizes> bySize_;
};

} // namespace signalbox
