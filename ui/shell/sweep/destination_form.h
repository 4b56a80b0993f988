#pragma once

#include "core/model/scenario.h"
#include "ui/shell/dialogs/entry_form.h"

namespace signalbox::ui {

/// Where a sweep runs. It shows only the boxes that suit the choice.
class DestinationForm : public EntryForm {
public:
    DestinationForm();

    [[nodiscard]] QComboBox& choice() const { return *place_; }
    /// The endpoints, with the links and settings of `setup` if they are its own. Throws InputError.
    [[nodiscard]] Scenario base(const Scenario& setup, bool tasksNeedGpus) const;
    /// Throws InputError.
    [[nodiscard]] std::optional<std::size_t> atOnce() const;

private:
    enum class Place : std::uint8_t { Here, Ssh, Slurm, Setup };

    [[nodiscard]] Place place() const;
    [[nodiscard]] std::vector<EndpointEntry> hosts(bool tasksNeedGpus) const;
    [[nodiscard]] std::vector<EndpointEntry> cluster() const;
    void showBoxes();

    QComboBox* place_;
    QLineEdit* hosts_;
    QLineEdit* partition_;
    QLineEdit* login_;
    QLineEdit* account_;
    QLineEdit* pilotTime_;
    QLineEdit* pilots_;
    QLineEdit* gpus_;
    QLineEdit* atOnce_;
};

} // namespace signalbox::ui
