add_library(gpulap_capture STATIC array.c hash.c words.c)
