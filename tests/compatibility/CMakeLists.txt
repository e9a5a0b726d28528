gpulap_add_test(compatibility_test SOURCES compatibility_test.c DEPENDS gpulap gpulap_shared gpulap_cuda)
target_compile_definitions(compatibility_test PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
