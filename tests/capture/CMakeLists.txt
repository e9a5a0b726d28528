add_library(gpulap_capture_samples STATIC sample_future.c sample_listing.c sample_streams.c)
target_link_libraries(gpulap_capture_samples PUBLIC gpulap_analysis gpulap_test_support)

foreach(name round_trip size damage conformance)
    gpulap_add_test(capture_${name}_test SOURCES ${name}_test.c LIBRARIES gpulap_capture_samples)
endforeach()

add_dependencies(capture_conformance_test gpulap-example-read-capture)
foreach(file list_capture.py ../data/whole.gpulap ../data/whole.txt ../data/damaged.gpulap ../data/damaged.txt)
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${PROJECT_BINARY_DIR}/share/tests/capture/${name} COPYONLY)
endforeach()
