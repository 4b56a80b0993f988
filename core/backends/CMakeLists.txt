signalbox_library(backends USES signalbox_model signalbox_agent Qt6::Core Qt6::Network PCH <QObject> <QProcess> <QTimer>)
