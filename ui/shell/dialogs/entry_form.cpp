#include "ui/shell/dialogs/entry_form.h"

#include "core/analysis/snapshot.h"
#include "core/model/errors.h"
#include "core/model/quantities.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QFormLayout>
#include <QLineEdit>

#include <fmt/format.h>

namespace signalbox::ui {
namespace {

InputError unreadableEntry(const QLineEdit& box, std::string remedy) {
    return {fmt::format("'{}' is not valid for '{}'", textIn(box), box.accessibleName().toStdString()),
            std::move(remedy)};
}

} // namespace

EntryForm::EntryForm() : form_(new QFormLayout(this)) {
    form_->setContentsMargins({});
}

QLineEdit* EntryForm::addEntry(const QString& label, const QString& text, const QString& placeholder) {
    auto* box = new QLineEdit(text);
    box->setAccessibleName(label);
    box->setPlaceholderText(placeholder);
    form_->addRow(label, box);
    return box;
}

QComboBox* EntryForm::addChoice(const QString& label, const QStringList& items) {
    QComboBox* box = comboBox(label, items);
    form_->addRow(label, box);
    return box;
}

std::string textIn(const QLineEdit& box) {
    return box.text().trimmed().toStdString();
}

std::optional<Duration> durationIn(const QLineEdit& box) {
    const std::string text = textIn(box);
    const std::optional<Duration> duration = parseDuration(text);
    // A bare number is seconds elsewhere in Signalbox, and minutes to sbatch.
    if (!text.empty() && (!duration || parseNumber(text))) {
        throw unreadableEntry(box, "Give a length of time with its unit, such as 30s, 90min, 2h or 14d.");
    }
    return duration;
}

std::optional<std::uint32_t> countIn(const QLineEdit& box, std::uint32_t least, std::uint32_t most) {
    if (textIn(box).empty()) {
        return std::nullopt;
    }
    bool read = false;
    const std::uint32_t count = box.text().toUInt(&read);
    if (!read || count < least || count > most) {
        throw unreadableEntry(box, fmt::format("Give a whole number from {} to {}.", least, most));
    }
    return count;
}

JobForm::JobForm(const Snapshot& cluster, const QString& noPartition)
    : partition_(narrowComboBox("Partition", 12, {noPartition})),
      time_(addEntry("Time limit", "1h", "The longest allowed")),
      cpus_(addEntry("CPUs in all", {}, "One on each node")), nodes_(addEntry("Nodes", {}, "As few as fit")),
      gpus_(addEntry("GPUs in all", {}, "None")), memory_(addEntry("Memory in all", {}, "The default")),
      account_(addEntry("Account", {}, "My default")), qos_(addEntry("QOS", {}, "My default")) {
    const Catalog& catalog = cluster.inputs.catalog();
    for (const PartitionId partition : catalog.partitions().all().ids()) {
        if (!catalog.members(partition).empty()) {
            partition_->addItem(qs(catalog.partitions()[partition]));
        }
    }
    form().addRow("Partition", partition_);
}

JobRequest JobForm::request() const {
    constexpr std::uint32_t most = 100'000'000;
    const std::optional<Bytes> memory = parseBytes(textIn(*memory_), mebibytes(1));
    if (!memory && !textIn(*memory_).empty()) {
        throw unreadableEntry(*memory_, "Give an amount such as 500M or 64G.");
    }
    return {.partition = partition_->currentIndex() > 0 ? partition_->currentText().toStdString() : "",
            .options = {.account = textIn(*account_), .qos = textIn(*qos_)},
            .resources = {.cpus = Cpus::of(countIn(*cpus_, 1, most).value_or(0)),
                          .memory = memory.value_or(Bytes()),
                          .gpus = Gpus::of(countIn(*gpus_, 0, most).value_or(0))},
            .nodes = countIn(*nodes_, 1, most).value_or(0),
            .timeLimit = durationIn(*time_).value_or(forever)};
}

} // namespace signalbox::ui
