target_sources(gpulap_analysis PRIVATE diff.c diff_print.c interval.c match.c profile.c profile_find.c remarks.c verdict.c)
