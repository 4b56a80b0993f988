#include "ui/pages/overview/tile_row.h"

#include "ui/widgets/panels.h"

namespace signalbox::ui {

TileRow::TileRow(std::size_t wider) {
    QHBoxLayout* layout = row(this);
    for (std::size_t index = 0; index < headlineCount; ++index) {
        Tile& tile = tiles_.at(index);
        tile = {new ElidedLabel(Ink::MutedText), new ElidedLabel, new ElidedLabel(Ink::MutedText)};
        tile.value->setFont(scaled(font(), 1.6, QFont::DemiBold));
        tile.value->setObjectName(QString("headline%1").arg(index));
        auto* card = new Card;
        card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        column(card, 0, 0, {tile.caption, tile.value, tile.detail})->setContentsMargins(10, 7, 6, 7);
        layout->addWidget(card, index == wider ? 5 : 4);
    }
}

void TileRow::present(const std::array<Headline, headlineCount>& headlines) {
    for (std::size_t index = 0; index < headlineCount; ++index) {
        tiles_[index].caption->setText(headlines[index].caption);
        tiles_[index].value->setText(headlines[index].value);
        tiles_[index].value->setAccessibleDescription(headlines[index].caption);
        tiles_[index].detail->setText(headlines[index].detail);
    }
}

} // namespace signalbox::ui
