#include "core/forecast/shared_waits.h"

namespace signalbox {

SharedWaits::Size::Size(const EtaRequest& task)
    : share(std::log2(static_cast<float>(task.share) + 1e-9F)),
      limit(std::log2(static_cast<float>(toSeconds(task.limit)) + 1)),
      run(task.run ? std::log2(static_cast<float>(task.run->median()) + 1) : limit) {}

void SharedWaits::record(Time now, const EtaRequest& task, double wait, double stretch) {
    constexpr std::size_t kept = 32;
    if (recent_.size() == 2 * kept) {
        recent_.erase(recent_.begin(), recent_.begin() + kept);
    }
    recent_.push_back({Size(task), now, admitted_, wait, stretch});
}

const SharedWaits::Found* SharedWaits::nearest(const Size& size) const {
    // Each doubling of the width, the limit or the run time counts as much as so many more recent rollouts.
    constexpr float widthWeight = 8;
    constexpr float limitWeight = 4;
    constexpr float runWeight = 2;
    const Found* best = nullptr;
    float least = std::numeric_limits<float>::infinity();
    float age = 0;
    for (auto found = recent_.rbegin(); found != recent_.rend() && age < least; ++found, ++age) {
        const float distance = age + widthWeight * std::abs(found->size.share - size.share) +
                               limitWeight * std::abs(found->size.limit - size.limit) +
                               runWeight * std::abs(found->size.run - size.run);
        if (distance < least) {
            least = distance;
            best = &*found;
        }
    }
    return best;
}

std::optional<double> SharedWaits::wait(Time now, const EtaRequest& task) const {
    const Found* found = nearest(Size(task));
    if (found == nullptr) {
        return std::nullopt;
    }
    return std::max(found->wait / 4, found->wait + admitted_ - found->admitted - toSeconds(now - found->at));
}

double SharedWaits::stretch(const EtaRequest& task) const {
    const Found* found = nearest(Size(task));
    return found != nullptr ? found->stretch : 1;
}

bool SharedWaits::hasTwin(Time now, const EtaRequest& task) const {
    const Size size(task);
    const Found* found = nearest(size);
    return found != nullptr && found->size.share == size.share && found->size.limit == size.limit &&
           std::abs(found->size.run - size.run) < 1 && toSeconds(now - found->at) < found->wait / 10 &&
           admitted_ - found->admitted < found->wait / 5;
}

} // namespace signalbox
