/* What is kept of a module: its compute-like entry points, and the arithmetic that gives their workgroup sizes. */
#ifndef GPULAP_REFLECT_SPIRV_MODULE_H
#define GPULAP_REFLECT_SPIRV_MODULE_H

#include "reflect/spirv.h"

#include <spirv/unified1/spirv.h>

/* One scalar integer or boolean. Operands are earlier nodes. Node 0 stands for whatever cannot be known. */
typedef struct gpulap_spirv_node {
    uint64_t value; /* of SpvOpConstant; the default of SpvOpSpecConstant */
    uint32_t spec_id;
    uint32_t operands[3];
    uint16_t opcode;
    uint8_t width_bits; /* 1 for a boolean */
} gpulap_spirv_node;

typedef struct gpulap_spirv_entry {
    char *name;
    gpulap_spirv_stage stage;
    uint32_t function_id;
    uint32_t size_nodes[3];
} gpulap_spirv_entry;

struct gpulap_spirv {
    uint64_t code_hash;
    gpulap_spirv_entry *entries;
    gpulap_spirv_node *nodes;
    uint32_t entry_count;
    uint32_t node_count;
};

#endif
