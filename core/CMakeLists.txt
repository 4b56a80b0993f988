# A folder uses only those named before it.
foreach(folder model predict strategy engine simulate forecast analysis formats store agent backends run)
    add_subdirectory(${folder})
endforeach()
