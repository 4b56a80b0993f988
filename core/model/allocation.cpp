#include "core/model/allocation.h"

namespace signalbox {
namespace {

template <typename Total, typename Member>
Total sumOfShares(const Allocation& allocation, Member member) {
    Total total{};
    for (const Share& share : allocation.shares) {
        total += share.*member;
    }
    return total;
}

} // namespace

Resources Allocation::held() const {
    return sumOfShares<Resources>(*this, &Share::held);
}

Bytes Allocation::farMemory() const {
    return sumOfShares<Bytes>(*this, &Share::farMemory);
}

double Allocation::localRatio() const {
    const double far = farMemory().value();
    if (far <= 0) {
        return 1;
    }
    const double local = held().memory.value();
    return local / (local + far);
}

int Allocation::servers() const {
    return sumOfShares<int>(*this, &Share::servers);
}

int Allocation::workers() const {
    return sumOfShares<int>(*this, &Share::workers);
}

} // namespace signalbox
