target_sources(gpulap PRIVATE ab.c common.c diff.c diff_json.c trial.c)
