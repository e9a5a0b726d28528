target_sources(gpulap PRIVATE follow.c held_output.c live.c page.c tallies.c top.c)
