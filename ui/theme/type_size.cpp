#include "ui/theme/type_size.h"

#include "ui/theme/theme.h"

#include <QApplication>
#include <QHeaderView>

namespace signalbox::ui {
namespace {

void scaleSections(QHeaderView& header, double factor) {
    if (header.orientation() == Qt::Vertical) {
        header.setDefaultSectionSize(qRound(header.defaultSectionSize() * factor));
        return;
    }
    for (int section = 0; section < header.count(); ++section) {
        const bool stretched = header.stretchLastSection() && section == header.count() - 1;
        if (!stretched && !header.isSectionHidden(section)) {
            header.resizeSection(section, qRound(header.sectionSize(section) * factor));
        }
    }
}

} // namespace

void scaleAllType(double factor) {
    const auto resized = [factor](const QFont& font) { return scaled(font, factor, font.weight()); };
    // A widget with a size of its own does not follow the application's.
    std::vector<std::pair<QWidget*, QFont>> own;
    for (QWidget* widget : QApplication::allWidgets()) {
        if (widget->testAttribute(Qt::WA_SetFont) && (widget->font().resolveMask() & QFont::SizeResolved) != 0) {
            own.emplace_back(widget, resized(widget->font()));
        }
        if (auto* header = qobject_cast<QHeaderView*>(widget)) {
            scaleSections(*header, factor);
        }
    }
    QApplication::setFont(resized(QApplication::font()));
    for (const auto& [widget, font] : own) {
        widget->setFont(font);
    }
}

} // namespace signalbox::ui
