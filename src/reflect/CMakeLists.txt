add_library(gpulap_reflect STATIC
    spirv_parse.c spirv_specialize.c
    wgsl_builtins.c wgsl_composites.c wgsl_constants.c wgsl_convert.c wgsl_declarations.c wgsl_expression.c
    wgsl_lexer.c wgsl_literal.c wgsl_operators.c wgsl_outline.c wgsl_parse.c wgsl_size.c)
target_link_libraries(gpulap_reflect PUBLIC gpulap_capture m)
