target_sources(gpulap PRIVATE merge.c ranking.c ranking_print.c)
