foreach(topic tables tracks)
    gpulap_add_test(inspect_${topic}_test SOURCES ${topic}_test.c LIBRARIES gpulap_inspect gpulap_export_scenes
        DEPENDS gpulap)
endforeach()
gpulap_add_test(inspect_view_test SOURCES view_test.c LIBRARIES gpulap_export_scenes DEPENDS gpulap)
