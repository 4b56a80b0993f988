# A folder uses only those named before it.
foreach(folder posix model predict strategy engine simulate forecast analysis formats store agent backends collect run
        compare watch live export)
    add_subdirectory(${folder})
endforeach()
