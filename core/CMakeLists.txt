# A folder uses only those named before it.
signalbox_add_folders(model predict strategy engine simulate forecast analysis formats store agent backends run)
