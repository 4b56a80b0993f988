#include "ui/shell/sweep/destination_form.h"

#include "core/formats/text/strings.h"
#include "core/live/sweep.h"
#include "core/model/errors.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QFormLayout>
#include <QLineEdit>

namespace signalbox::ui {

DestinationForm::DestinationForm()
    : place_(addChoice("Run on", {"This computer", "SSH hosts", "Slurm, in pilot jobs", "The set-up's endpoints"})),
      hosts_(addEntry("Hosts", {}, "Such as lab[1-4], me@head")),
      partition_(addEntry("Partition", {}, "The cluster's default")),
      login_(addEntry("Login host", {}, "None: Slurm is here")), account_(addEntry("Account", {}, "My default")),
      pilotTime_(addEntry("Pilot's time limit", {}, "To suit the work")),
      pilots_(addEntry("Pilots at once", {}, "Up to " + countText(PilotSpec().max))),
      gpus_(addEntry("GPUs there", {}, "None")), atOnce_(addEntry("Tasks at once", {}, "As many as fit")) {
    gpus_->setToolTip("How many GPUs each host has for the tasks");
    atOnce_->setToolTip("On each host, whatever CPUs it has; on Slurm, in all");
    connect(place_, &QComboBox::currentIndexChanged, this, &DestinationForm::showBoxes);
    showBoxes();
}

DestinationForm::Place DestinationForm::place() const {
    return static_cast<Place>(place_->currentIndex());
}

void DestinationForm::showBoxes() {
    form().setRowVisible(hosts_, place() == Place::Ssh);
    form().setRowVisible(gpus_, place() == Place::Here || place() == Place::Ssh);
    for (QLineEdit* box : {partition_, login_, account_, pilotTime_, pilots_}) {
        form().setRowVisible(box, place() == Place::Slurm);
    }
}

std::vector<EndpointEntry> DestinationForm::hosts(bool tasksNeedGpus) const {
    constexpr std::uint32_t mostGpus = 1000;
    Destination destination;
    if (place() == Place::Ssh) {
        const std::string list = textIn(*hosts_);
        for (std::string_view part : formats::split(list, " ")) {
            part.remove_suffix(part.ends_with(',') ? 1 : 0);
            destination.ssh.emplace_back(part);
        }
        if (destination.ssh.empty()) {
            throw InputError("no host is named", "Give the hosts as you would to ssh, between commas.");
        }
    }
    const std::uint32_t gpus = countIn(*gpus_, 0, mostGpus).value_or(0);
    if (tasksNeedGpus && gpus == 0) {
        throw InputError("the tasks ask for GPUs, and there are none", "Say how many there are in 'GPUs there'.");
    }
    std::vector<EndpointEntry> endpoints = endpointsAt(destination);
    for (EndpointEntry& endpoint : endpoints) {
        endpoint.declared.perNode.gpus = Gpus::of(gpus);
    }
    return endpoints;
}

std::vector<EndpointEntry> DestinationForm::cluster() const {
    constexpr std::uint32_t mostPilots = 10'000;
    std::vector<EndpointEntry> endpoints = endpointsAt({.slurm = textIn(*partition_), .login = textIn(*login_)});
    Access& access = endpoints.front().declared.access;
    access.setField("account", textIn(*account_));
    access.pilot->time = durationIn(*pilotTime_);
    access.pilot->max = countIn(*pilots_, 1, mostPilots).value_or(access.pilot->max);
    if (access.pilot->time == Duration()) {
        throw InputError("a pilot's time limit is 0", "Give more, or leave it empty.");
    }
    return endpoints;
}

Scenario DestinationForm::base(const Scenario& setup, bool tasksNeedGpus) const {
    if (place() != Place::Setup) {
        std::vector<EndpointEntry> endpoints = place() == Place::Slurm ? cluster() : hosts(tasksNeedGpus);
        return {.endpoints = std::move(endpoints)};
    }
    if (setup.endpoints.empty()) {
        throw InputError("the set-up has no endpoints", "Add some on the Set-up page, or choose another place.");
    }
    return {.strategy = setup.strategy, .settings = setup.settings, .endpoints = setup.endpoints, .links = setup.links};
}

std::optional<std::size_t> DestinationForm::atOnce() const {
    constexpr std::uint32_t most = 1'000'000;
    return countIn(*atOnce_, 1, most);
}

} // namespace signalbox::ui
