target_sources(gpulap PRIVATE page.c view.c)
include(${PROJECT_SOURCE_DIR}/cmake/Inspector.cmake)
