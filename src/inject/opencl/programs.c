#include "inject/opencl/programs.h"

#include "capture/hash.h"
#include "core/handles.h"

#include <stdlib.h>

/* Kept until a new program gets the same handle, since kernels outlive the program's last release. */
typedef struct known_program {
    uint64_t source_hash;
    uint64_t constants_hash;
    gpulap_cl_identity built;
} known_program;

static gpulap_handles programs;

static known_program *find(cl_program program)
{
    return gpulap_handles_find(&programs, gpulap_cl_key(program));
}

gpulap_cl_identity gpulap_cl_program_identity(cl_program program)
{
    known_program *known = find(program);
    return known ? known->built : (gpulap_cl_identity){0};
}

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return text && *text ? gpulap_hash(text, strlen(text), seed) : seed;
}

static uint64_t hash_number(uint64_t number, uint64_t seed)
{
    return number ? gpulap_hash(&number, sizeof number, seed) : seed;
}

static cl_program remember(cl_program program, gpulap_cl_identity identity)
{
    known_program *known = find(program);
    if (program && !known) {
        known = malloc(sizeof *known);
        if (known && !gpulap_handles_add(&programs, gpulap_cl_key(program), known)) {
            free(known);
            known = NULL;
        }
    }
    if (known) {
        *known = (known_program){.source_hash = identity.code_hash, .built = identity};
    }
    return program;
}

cl_program gpulap_cl_program_from_bytes(cl_program program, const void *bytes, size_t size_bytes)
{
    return program ? remember(program, (gpulap_cl_identity){.code_hash = gpulap_hash(bytes, size_bytes, 0)}) : NULL;
}

static cl_program CL_API_CALL create_from_source(cl_context context, cl_uint count, const char **texts,
                                                 const size_t *lengths, cl_int *error)
{
    cl_program program = gpulap_cl_next(context)->clCreateProgramWithSource(context, count, texts, lengths, error);
    uint64_t hash = 0;
    for (cl_uint i = 0; program && i < count; i++) {
        hash = lengths && lengths[i] ? gpulap_hash(texts[i], lengths[i], hash) : hash_text(texts[i], hash);
    }
    return remember(program, (gpulap_cl_identity){.code_hash = hash});
}

static cl_program CL_API_CALL create_from_binaries(cl_context context, cl_uint count, const cl_device_id *devices,
                                                   const size_t *lengths, const unsigned char **binaries,
                                                   cl_int *statuses, cl_int *error)
{
    cl_program program =
        gpulap_cl_next(context)->clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, error);
    uint64_t hash = 0;
    for (cl_uint i = 0; program && i < count; i++) {
        hash = gpulap_hash(binaries[i], lengths[i], hash);
    }
    return remember(program, (gpulap_cl_identity){.code_hash = hash});
}

static cl_program CL_API_CALL create_from_il(cl_context context, const void *il, size_t size_bytes, cl_int *error)
{
    return gpulap_cl_program_from_bytes(gpulap_cl_next(context)->clCreateProgramWithIL(context, il, size_bytes, error),
                                        il, size_bytes);
}

static cl_program CL_API_CALL create_built_in(cl_context context, cl_uint count, const cl_device_id *devices,
                                              const char *names, cl_int *error)
{
    return remember(gpulap_cl_next(context)->clCreateProgramWithBuiltInKernels(context, count, devices, names, error),
                    (gpulap_cl_identity){0});
}

static cl_int CL_API_CALL set_constant(cl_program program, cl_uint id, size_t size_bytes, const void *value)
{
    cl_int error = gpulap_cl_next(program)->clSetProgramSpecializationConstant(program, id, size_bytes, value);
    known_program *known = find(program);
    if (known && error == CL_SUCCESS) {
        known->constants_hash = gpulap_hash(value, size_bytes, hash_number(id, known->constants_hash));
    }
    return error;
}

/* A build's callback may launch kernels before the build call returns, so the identity is set first. Returns the one
 * that it replaces. */
static gpulap_cl_identity begin_build(known_program *known, const char *options, uint64_t headers_hash)
{
    gpulap_cl_identity earlier = {0};
    if (known) {
        earlier = known->built;
        known->built.code_hash = hash_number(headers_hash, known->source_hash);
        known->built.specialization_hash = hash_text(options, known->constants_hash);
    }
    return earlier;
}

typedef void(CL_CALLBACK *build_callback)(cl_program program, void *user);

static cl_int CL_API_CALL build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                                build_callback notify, void *user)
{
    known_program *known = find(program);
    gpulap_cl_identity earlier = begin_build(known, options, 0);
    cl_int error = gpulap_cl_next(program)->clBuildProgram(program, count, devices, options, notify, user);
    if (known && error != CL_SUCCESS) {
        known->built = earlier;
    }
    return error;
}

static cl_int CL_API_CALL compile(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                                  cl_uint header_count, const cl_program *headers, const char **header_names,
                                  build_callback notify, void *user)
{
    uint64_t headers_hash = 0;
    for (cl_uint i = 0; headers && i < header_count; i++) {
        headers_hash = hash_number(gpulap_cl_program_identity(headers[i]).code_hash, headers_hash);
    }
    known_program *known = find(program);
    gpulap_cl_identity earlier = begin_build(known, options, headers_hash);
    cl_int error = gpulap_cl_next(program)->clCompileProgram(program, count, devices, options, header_count, headers,
                                                             header_names, notify, user);
    if (known && error != CL_SUCCESS) {
        known->built = earlier;
    }
    return error;
}

static cl_program CL_API_CALL link_programs(cl_context context, cl_uint count, const cl_device_id *devices,
                                            const char *options, cl_uint part_count, const cl_program *parts,
                                            build_callback notify, void *user, cl_int *error)
{
    gpulap_cl_identity identity = {.specialization_hash = hash_text(options, 0)};
    for (cl_uint i = 0; parts && i < part_count; i++) {
        gpulap_cl_identity part = gpulap_cl_program_identity(parts[i]);
        identity.code_hash = hash_number(part.code_hash, identity.code_hash);
        identity.specialization_hash = hash_number(part.specialization_hash, identity.specialization_hash);
    }
    return remember(gpulap_cl_next(context)->clLinkProgram(context, count, devices, options, part_count, parts, notify,
                                                           user, error),
                    identity);
}

void gpulap_cl_hook_programs(cl_icd_dispatch *hooks)
{
    hooks->clCreateProgramWithSource = create_from_source;
    hooks->clCreateProgramWithBinary = create_from_binaries;
    hooks->clCreateProgramWithIL = create_from_il;
    hooks->clCreateProgramWithBuiltInKernels = create_built_in;
    hooks->clSetProgramSpecializationConstant = set_constant;
    hooks->clBuildProgram = build;
    hooks->clCompileProgram = compile;
    hooks->clLinkProgram = link_programs;
}
