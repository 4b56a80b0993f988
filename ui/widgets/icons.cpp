#include "ui/widgets/icons.h"

#include <QApplication>
#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace signalbox::ui {
namespace {

/// Qt's own SVG engine knows nothing of `currentColor`, and needs a plugin that a minimal system lacks.
class TintedIconEngine : public QIconEngine {
public:
    TintedIconEngine(QString name, const QColor& color) : name_(std::move(name)), color_(color) {}

    [[nodiscard]] QIconEngine* clone() const override { return new TintedIconEngine(name_, color_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
        const int side = std::min(rect.width(), rect.height());
        QRect square(0, 0, side, side);
        square.moveCenter(rect.center());
        painter->drawPixmap(square, pixmap(square.size() * painter->device()->devicePixelRatioF(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
        const QString tint = colorIn(mode).name();
        const QString key = QStringLiteral("icon/%1/%2/%3x%4").arg(name_, tint).arg(size.width()).arg(size.height());
        QPixmap result;
        if (size.isEmpty() || QPixmapCache::find(key, &result)) {
            return result;
        }
        result = QPixmap(size);
        result.fill(Qt::transparent);
        if (QFile file(QStringLiteral(":/icons/%1.svg").arg(name_)); file.open(QIODevice::ReadOnly)) {
            QPainter painter(&result);
            QSvgRenderer(file.readAll().replace("currentColor", tint.toLatin1())).render(&painter);
        }
        QPixmapCache::insert(key, result);
        return result;
    }

private:
    [[nodiscard]] QColor colorIn(QIcon::Mode mode) const {
        const QPalette palette = QApplication::palette();
        if (mode == QIcon::Disabled) {
            return palette.color(QPalette::Disabled, QPalette::Text);
        }
        if (mode == QIcon::Selected) {
            return palette.color(QPalette::HighlightedText);
        }
        return color_.isValid() ? color_ : palette.color(QPalette::Text);
    }

    QString name_;
    QColor color_;
};

} // namespace

QIcon icon(const QString& name, const QColor& color) {
    return QIcon(new TintedIconEngine(name, color));
}

} // namespace signalbox::ui
