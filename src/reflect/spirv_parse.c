/* Reads the part of a module before its functions. Vectors are taken apart here, so that only scalars are kept. */
#include "capture/array.h"
#include "capture/hash.h"
#include "reflect/spirv_module.h"

#include <stdlib.h>
#include <string.h>

#define HEADER_WORDS 5
#define BOUND_WORD 3
#define MAX_ID_BOUND 4194303 /* the specification's universal limit */
#define MAX_COMPONENTS 4

typedef struct instruction {
    const uint8_t *bytes;
    uint32_t word_count;
} instruction;

/* All zero for an id that is of no use here. */
typedef struct id_facts {
    uint32_t nodes[MAX_COMPONENTS]; /* of a constant */
    uint32_t spec_id;
    uint32_t size_mode_word; /* of a function: where its LocalSize or LocalSizeId is */
    uint8_t component_count; /* of a type or constant */
    uint8_t width_bits;      /* of a type's components */
    bool has_spec_id;
    bool is_workgroup_size;
} id_facts;

typedef struct parser {
    gpulap_spirv *module;
    uint32_t entry_capacity;
    uint32_t node_capacity;
    const uint8_t *code;
    id_facts *ids;
    uint32_t id_bound;
    uint32_t built_in_count;
    uint32_t built_in_id;
    bool is_malformed;
    bool lacks_memory;
} parser;

static uint32_t load_word(const uint8_t *bytes, size_t index)
{
    uint32_t word;
    memcpy(&word, bytes + index * sizeof word, sizeof word);
    return word;
}

static instruction instruction_at(const parser *state, size_t word_index)
{
    return (instruction){state->code + word_index * 4, load_word(state->code, word_index) >> SpvWordCountShift};
}

static uint32_t word(parser *state, instruction from, uint32_t index)
{
    if (index >= from.word_count) {
        state->is_malformed = true;
        return 0;
    }
    return load_word(from.bytes, index);
}

/* The facts of the id in that word. */
static id_facts *facts(parser *state, instruction from, uint32_t index)
{
    uint32_t id = word(state, from, index);
    if (!id || id >= state->id_bound) {
        state->is_malformed = true;
        id = 0;
    }
    return &state->ids[id];
}

static uint32_t component(const id_facts *constant, uint32_t index)
{
    return index < constant->component_count ? constant->nodes[index] : 0;
}

static uint32_t scalar(const id_facts *constant)
{
    return constant->component_count == 1 ? constant->nodes[0] : 0;
}

static uint32_t add_node(parser *state, gpulap_spirv_node node)
{
    gpulap_spirv *module = state->module;
    if (!GPULAP_RESERVE(module->nodes, state->node_capacity, (size_t)module->node_count + 1)) {
        state->lacks_memory = true;
        return 0;
    }
    module->nodes[module->node_count] = node;
    return module->node_count++;
}

static bool find_stage(uint32_t model, gpulap_spirv_stage *stage)
{
    bool is_task = model == SpvExecutionModelTaskEXT || model == SpvExecutionModelTaskNV;
    bool is_mesh = model == SpvExecutionModelMeshEXT || model == SpvExecutionModelMeshNV;
    *stage = is_task ? GPULAP_SPIRV_TASK : is_mesh ? GPULAP_SPIRV_MESH : GPULAP_SPIRV_COMPUTE;
    return is_task || is_mesh || model == SpvExecutionModelGLCompute;
}

static void read_entry_point(parser *state, instruction from)
{
    const uint32_t name_word = 3;
    gpulap_spirv *module = state->module;
    gpulap_spirv_entry entry = {.function_id = (uint32_t)(facts(state, from, 2) - state->ids)};
    if (!find_stage(word(state, from, 1), &entry.stage)) {
        return;
    }
    /* The bytes of a string fill each word from its low end, whatever the host's byte order. */
    uint32_t length = 0;
    while (word(state, from, name_word + length / 4) >> length % 4 * 8 & 0xff) {
        length++;
    }
    if (!GPULAP_RESERVE(module->entries, state->entry_capacity, (size_t)module->entry_count + 1) ||
        !(entry.name = calloc((size_t)length + 1, 1))) {
        state->lacks_memory = true;
        return;
    }
    for (uint32_t i = 0; i < length; i++) {
        entry.name[i] = (char)(word(state, from, name_word + i / 4) >> i % 4 * 8);
    }
    module->entries[module->entry_count++] = entry;
}

static void read_execution_mode(parser *state, instruction from)
{
    uint32_t mode = word(state, from, 2);
    if (mode == SpvExecutionModeLocalSize || mode == SpvExecutionModeLocalSizeId) {
        facts(state, from, 1)->size_mode_word = (uint32_t)((from.bytes - state->code) / 4);
    }
}

static void read_decoration(parser *state, instruction from)
{
    id_facts *target = facts(state, from, 1);
    uint32_t decoration = word(state, from, 2);
    if (decoration == SpvDecorationSpecId) {
        target->has_spec_id = true;
        target->spec_id = word(state, from, 3);
    } else if (decoration == SpvDecorationBuiltIn && word(state, from, 3) == SpvBuiltInWorkgroupSize) {
        target->is_workgroup_size = true;
    }
}

static void read_group_decoration(parser *state, instruction from)
{
    id_facts group = *facts(state, from, 1);
    for (uint32_t i = 2; i < from.word_count; i++) {
        id_facts *target = facts(state, from, i);
        target->is_workgroup_size = target->is_workgroup_size || group.is_workgroup_size;
        if (group.has_spec_id) {
            target->has_spec_id = true;
            target->spec_id = group.spec_id;
        }
    }
}

static void set_type(id_facts *type, uint32_t width_bits, uint32_t component_count)
{
    if (width_bits && width_bits <= 64 && component_count <= MAX_COMPONENTS) {
        type->width_bits = (uint8_t)width_bits;
        type->component_count = (uint8_t)component_count;
    }
}

/* One component of an OpSpecConstantOp. Word 3 is the operation, and its operands follow. */
static uint32_t read_operation(parser *state, instruction from, uint8_t width_bits, uint32_t index)
{
    uint32_t opcode = word(state, from, 3);
    const id_facts *first = facts(state, from, 4);
    if (opcode == SpvOpCompositeExtract) {
        return from.word_count == 6 && index == 0 ? component(first, word(state, from, 5)) : 0;
    }
    if (opcode == SpvOpCompositeInsert) {
        return word(state, from, 6) == index ? scalar(first) : component(facts(state, from, 5), index);
    }
    if (opcode == SpvOpVectorShuffle) {
        uint32_t chosen = word(state, from, 6 + index);
        bool is_in_first = chosen < first->component_count || !first->component_count;
        return is_in_first ? component(first, chosen)
                           : component(facts(state, from, 5), chosen - first->component_count);
    }
    if (opcode > SpvOpCodeMask || opcode == SpvOpConstant || opcode == SpvOpSpecConstant) {
        return 0;
    }
    gpulap_spirv_node node = {.opcode = (uint16_t)opcode, .width_bits = width_bits};
    for (uint32_t i = 0; i < 3 && 4 + i < from.word_count; i++) {
        /* OpSelect may choose between vectors with one condition. */
        const id_facts *operand = facts(state, from, 4 + i);
        node.operands[i] = component(operand, operand->component_count == 1 ? 0 : index);
    }
    return add_node(state, node);
}

static uint32_t read_literal(parser *state, instruction from, uint32_t opcode, uint8_t width_bits)
{
    const id_facts *result = facts(state, from, 2);
    gpulap_spirv_node node = {
        .opcode = result->has_spec_id ? SpvOpSpecConstant : SpvOpConstant,
        .spec_id = result->spec_id,
        .width_bits = width_bits,
        .value = opcode == SpvOpConstantTrue || opcode == SpvOpSpecConstantTrue,
    };
    if (opcode == SpvOpConstant || opcode == SpvOpSpecConstant) {
        node.value = word(state, from, 3);
        node.value |= width_bits > 32 ? (uint64_t)word(state, from, 4) << 32 : 0;
    }
    return add_node(state, node);
}

static void read_constant(parser *state, instruction from, uint32_t opcode)
{
    id_facts type = *facts(state, from, 1);
    id_facts *result = facts(state, from, 2);
    uint32_t nodes[MAX_COMPONENTS] = {0};
    bool is_composite = opcode == SpvOpConstantComposite || opcode == SpvOpSpecConstantComposite;
    if (is_composite && from.word_count <= 3 + MAX_COMPONENTS && from.word_count > 3) {
        type.component_count = (uint8_t)(from.word_count - 3); /* short arrays and structs work as vectors do */
    }
    for (uint32_t i = 0; i < type.component_count; i++) {
        if (is_composite) {
            nodes[i] = scalar(facts(state, from, 3 + i));
        } else if (opcode == SpvOpSpecConstantOp) {
            nodes[i] = read_operation(state, from, type.width_bits, i);
        } else if (opcode != SpvOpUndef) {
            nodes[i] = read_literal(state, from, opcode, type.width_bits);
        }
    }
    memcpy(result->nodes, nodes, sizeof nodes);
    result->component_count = type.component_count;
    if (result->is_workgroup_size) {
        state->built_in_count++;
        state->built_in_id = (uint32_t)(result - state->ids);
    }
}

static void read_instruction(parser *state, instruction from, uint32_t opcode)
{
    switch (opcode) {
    case SpvOpEntryPoint:
        read_entry_point(state, from);
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        read_execution_mode(state, from);
        break;
    case SpvOpDecorate:
        read_decoration(state, from);
        break;
    case SpvOpGroupDecorate:
        read_group_decoration(state, from);
        break;
    case SpvOpTypeBool:
        set_type(facts(state, from, 1), 1, 1);
        break;
    case SpvOpTypeInt:
        set_type(facts(state, from, 1), word(state, from, 2), 1);
        break;
    case SpvOpTypeVector:
        set_type(facts(state, from, 1), facts(state, from, 2)->width_bits, word(state, from, 3));
        break;
    default:
        if (opcode == SpvOpUndef || (opcode >= SpvOpConstantTrue && opcode <= SpvOpSpecConstantOp)) {
            read_constant(state, from, opcode);
        }
    }
}

/* Execution modes come before the constants that they name, so this waits until all of those are read. */
static void find_size_nodes(parser *state, gpulap_spirv_entry *entry)
{
    uint32_t mode_word = state->ids[entry->function_id].size_mode_word;
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (state->built_in_count) {
            /* With several, there is no telling which one the driver takes. */
            entry->size_nodes[axis] = state->built_in_count == 1 ? component(&state->ids[state->built_in_id], axis) : 0;
        } else if (mode_word) {
            instruction mode = instruction_at(state, mode_word);
            gpulap_spirv_node literal = {.opcode = SpvOpConstant, .width_bits = 32};
            literal.value = word(state, mode, 3 + axis);
            bool is_literal = word(state, mode, 2) == SpvExecutionModeLocalSize;
            entry->size_nodes[axis] = is_literal ? add_node(state, literal) : scalar(facts(state, mode, 3 + axis));
        }
    }
}

/* Drops the nodes that no size depends on, which is nearly all. Returns false without memory. */
static bool keep_needed_nodes(gpulap_spirv *module)
{
    uint32_t *places = calloc(module->node_count, sizeof *places); /* first whether needed, then the new index */
    if (!places) {
        return false;
    }
    for (uint32_t i = 0; i < module->entry_count * 3; i++) {
        places[module->entries[i / 3].size_nodes[i % 3]] = 1;
    }
    for (uint32_t i = module->node_count - 1; i > 0; i--) {
        for (int operand = 0; operand < 3 && places[i]; operand++) {
            places[module->nodes[i].operands[operand]] = 1;
        }
    }
    places[0] = 0;
    uint32_t count = 1;
    for (uint32_t i = 1; i < module->node_count; i++) {
        if (places[i]) {
            gpulap_spirv_node node = module->nodes[i];
            for (int operand = 0; operand < 3; operand++) {
                node.operands[operand] = places[node.operands[operand]];
            }
            places[i] = count;
            module->nodes[count++] = node;
        }
    }
    for (uint32_t i = 0; i < module->entry_count * 3; i++) {
        uint32_t *node = &module->entries[i / 3].size_nodes[i % 3];
        *node = places[*node];
    }
    free(places);
    module->node_count = count;
    gpulap_spirv_node *shrunk = realloc(module->nodes, count * sizeof *shrunk);
    module->nodes = shrunk ? shrunk : module->nodes;
    return true;
}

static void read_module(parser *state, size_t word_count)
{
    add_node(state, (gpulap_spirv_node){.opcode = SpvOpUndef, .width_bits = 1});
    bool has_function = false;
    for (size_t at = HEADER_WORDS; at < word_count && !has_function && !state->is_malformed;) {
        instruction next = instruction_at(state, at);
        if (!next.word_count || next.word_count > word_count - at) {
            break;
        }
        uint32_t opcode = word(state, next, 0) & SpvOpCodeMask;
        has_function = opcode == SpvOpFunction;
        read_instruction(state, next, opcode);
        at += next.word_count;
    }
    /* Code that ends early may have lost the built-in that overrides what was read. */
    state->is_malformed = state->is_malformed || !has_function;
    for (uint32_t i = 0; i < state->module->entry_count; i++) {
        find_size_nodes(state, &state->module->entries[i]);
    }
}

static void forget_entries(gpulap_spirv *module)
{
    for (uint32_t i = 0; i < module->entry_count; i++) {
        free(module->entries[i].name);
    }
    free(module->entries);
    free(module->nodes);
    *module = (gpulap_spirv){.code_hash = module->code_hash};
}

gpulap_spirv *gpulap_spirv_parse(const void *code, size_t size_bytes)
{
    gpulap_spirv *module = calloc(1, sizeof *module);
    if (!module) {
        return NULL;
    }
    size_bytes = code ? size_bytes : 0;
    uint64_t hash = gpulap_hash(code, size_bytes, 0);
    module->code_hash = hash ? hash : 1;
    size_t word_count = size_bytes / 4;
    if (word_count <= HEADER_WORDS || word_count > INT32_MAX || load_word(code, 0) != SpvMagicNumber ||
        load_word(code, BOUND_WORD) > MAX_ID_BOUND) {
        return module;
    }

    parser state = {.module = module, .code = code, .id_bound = load_word(code, BOUND_WORD)};
    state.ids = calloc((size_t)state.id_bound + 1, sizeof *state.ids);
    state.lacks_memory = !state.ids;
    if (state.ids) {
        read_module(&state, word_count);
        free(state.ids);
    }
    if (!state.lacks_memory && (state.is_malformed || !module->entry_count)) {
        forget_entries(module);
    } else if (state.lacks_memory || !keep_needed_nodes(module)) {
        gpulap_spirv_destroy(module);
        return NULL;
    }
    return module;
}

void gpulap_spirv_destroy(gpulap_spirv *module)
{
    if (module) {
        forget_entries(module);
        free(module);
    }
}

uint64_t gpulap_spirv_code_hash(const gpulap_spirv *module)
{
    return module->code_hash;
}
