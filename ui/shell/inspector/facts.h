#pragma once

#include <QWidget>

class QGridLayout;
class QLabel;

namespace signalbox::ui {

/// Names and values in two columns. The labels are kept between updates, so text that the user has selected stays so.
class Facts : public QWidget {
public:
    Facts();

    /// A fact whose value is empty is left out.
    void setFacts(const std::vector<std::pair<QString, QString>>& facts);

private:
    QGridLayout* grid_;
    std::vector<std::pair<QLabel*, QLabel*>> labels_;
};

/// A heading over a few sentences; hidden while it has none.
class Explanation : public QWidget {
public:
    explicit Explanation(const QString& name);

    void explain(const QString& heading, const QString& text);

private:
    QLabel* heading_;
    QLabel* text_;
};

} // namespace signalbox::ui
