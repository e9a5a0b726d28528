add_library(gpulap_capture_samples STATIC sample_listing.c sample_streams.c)
target_link_libraries(gpulap_capture_samples PUBLIC gpulap_test_support)

foreach(name round_trip size)
    gpulap_add_test(capture_${name}_test SOURCES ${name}_test.c LIBRARIES gpulap_capture_samples)
endforeach()
