# Static, so that the command needs only the C library.
find_library(GPULAP_SQLITE_STATIC ${CMAKE_STATIC_LIBRARY_PREFIX}sqlite3${CMAKE_STATIC_LIBRARY_SUFFIX} REQUIRED)

add_library(gpulap_export STATIC
    source.c fields.c csv.c database.c sorter.c lanes.c timeline.c chrome.c perfetto.c
    merge_chunks.c merge_plan.c merge_write.c)
target_link_libraries(gpulap_export PUBLIC gpulap_analysis ${GPULAP_SQLITE_STATIC} Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(gpulap_export PRIVATE _POSIX_C_SOURCE=200809L _FILE_OFFSET_BITS=64)
