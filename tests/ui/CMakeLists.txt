signalbox_tests(ui USES signalbox_ui NEEDS signalbox
    PCH <QAbstractItemModelTester> <QApplication> <QComboBox> <QLabel> <QLineEdit> <QMainWindow> <QTableView> <future>)
