#pragma once

#include "ui/pages/overview/headlines.h"

#include <QWidget>

namespace signalbox::ui {

class ElidedLabel;

/// The headlines side by side, each on a card.
class TileRow : public QWidget {
public:
    /// The tile at `wider` gets a little more room.
    explicit TileRow(std::size_t wider);

    void present(const std::array<Headline, headlineCount>& headlines);

private:
    struct Tile {
        ElidedLabel* caption = nullptr;
        ElidedLabel* value = nullptr;
        ElidedLabel* detail = nullptr;
    };

    std::array<Tile, headlineCount> tiles_;
};

} // namespace signalbox::ui
