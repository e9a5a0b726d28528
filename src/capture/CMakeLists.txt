add_library(gpulap_capture STATIC
    array.c escape.c hash.c words.c
    reader.c reader_definitions.c reader_events.c reader_memory.c scanner.c
    writer.c writer_definitions.c writer_events.c)
