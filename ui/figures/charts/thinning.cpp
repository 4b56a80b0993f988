#include "ui/figures/charts/thinning.h"

namespace signalbox::ui {
namespace {

/// Gathers the points of one pixel column at a time.
class PathThinner {
public:
    PathThinner(bool steps, const Scale& x, const Scale& y) : steps_(steps), x_(x), y_(y) {}

    void add(const QPointF& point) {
        if (!std::isfinite(point.x()) || !std::isfinite(point.y())) {
            return;
        }
        if (count_ > 0 && point.x() >= columnEnd_) {
            flush();
        }
        if (count_++ == 0) {
            first_ = least_ = most_ = point;
            columnEnd_ = x_.value(std::floor(x_.clampedPixel(point.x())) + 1);
        }
        least_ = point.y() < least_.y() ? point : least_;
        most_ = point.y() > most_.y() ? point : most_;
        last_ = point;
    }

    QList<QPointF> finish() {
        if (count_ > 0) {
            flush();
        }
        return std::move(path_);
    }

private:
    void flush() {
        const double across = x_.clampedPixel(first_.x());
        if (steps_ && !path_.isEmpty()) {
            append({across, path_.back().y()});
        }
        const bool rising = least_.x() <= most_.x();
        for (const QPointF& point : {first_, rising ? least_ : most_, rising ? most_ : least_, last_}) {
            append({across, y_.clampedPixel(point.y())});
        }
        count_ = 0;
    }

    /// A point in the middle of a straight level or upright stretch adds nothing.
    void append(const QPointF& next) {
        if (!path_.isEmpty() && path_.back() == next) {
            return;
        }
        if (path_.size() >= 2) {
            const QPointF a = path_[path_.size() - 2];
            const QPointF b = path_.back();
            const bool level = a.y() == b.y() && b.y() == next.y();
            const bool upright = a.x() == b.x() && b.x() == next.x() && (b.y() - a.y()) * (next.y() - b.y()) > 0;
            if (level || upright) {
                path_.back() = next;
                return;
            }
        }
        path_.append(next);
    }

    bool steps_;
    const Scale& x_;
    const Scale& y_;
    std::size_t count_ = 0;
    double columnEnd_ = 0;
    QPointF first_;
    QPointF least_;
    QPointF most_;
    QPointF last_;
    QList<QPointF> path_;
};

} // namespace

std::optional<double> valueAt(std::span<const QPointF> points, bool steps, double x) {
    const auto next = std::ranges::upper_bound(points, x, {}, &QPointF::x);
    if (next == points.begin() || x > points.back().x()) {
        return std::nullopt;
    }
    const QPointF& before = *std::prev(next);
    if (steps || next == points.end()) {
        return before.y();
    }
    return std::lerp(before.y(), next->y(), (x - before.x()) / (next->x() - before.x()));
}

QList<QPointF> thinnedPath(std::span<const QPointF> points, bool steps, const Scale& x, const Scale& y) {
    PathThinner thinner(steps, x, y);
    const auto addEdge = [&](double at) {
        if (const auto value = valueAt(points, steps, at)) {
            thinner.add({at, *value});
        }
    };
    const Range view = x.values();
    const auto begin = std::ranges::lower_bound(points, view.from, {}, &QPointF::x);
    const auto end = std::ranges::upper_bound(points, view.to, {}, &QPointF::x);
    if (begin == points.end() || begin->x() > view.from) {
        addEdge(view.from);
    }
    for (auto point = begin; point < end; ++point) {
        thinner.add(*point);
    }
    addEdge(view.to);
    return thinner.finish();
}

} // namespace signalbox::ui
