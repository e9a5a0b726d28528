target_sources(gpulap PRIVATE child.c doctor.c print.c recording.c)
add_dependencies(gpulap gpulap_probe)
